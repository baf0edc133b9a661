package streaming

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/docket/docket/graph/overhttp"
	"github.com/docket/docket/store/fault"
)

const (
	// maxRequests is how many queries and mutations of one socket run at once. Further messages wait.
	maxRequests = 32
	maxIDBytes  = 256
)

// operation is what runs under one id of a socket.
type operation struct {
	id string
	// prefix begins each of its messages.
	prefix string
	cancel context.CancelFunc
}

// subscribe starts an operation. A subscription has its place in the log before the socket's next message is read.
func (s *socket) subscribe(m message) {
	started := false
	defer func() {
		if !started {
			m.account.Close()
		}
	}()
	var params graphql.RawParams
	refusal := m.decodePayload(&params)
	if refusal != nil && fault.CodeOf(refusal) != fault.Unavailable {
		s.close(closeBadMessage, refusal.Error())
		return
	}
	if len(m.ID) > maxIDBytes {
		s.close(closeBadMessage, fmt.Sprintf("An id has at most %d bytes.", maxIDBytes))
		return
	}
	ctx, cancel := context.WithCancel(graphql.StartOperationTrace(m.ctx))
	id, _ := json.Marshal(m.ID) // Text always has a JSON form.
	o := &operation{id: m.ID, prefix: `{"id":` + string(id) + `,"type":`, cancel: cancel}
	if !s.begin(o) {
		s.close(closeIDInUse, "Subscriber for "+m.ID+" already exists")
		return
	}

	defer s.recover(ctx)
	if refusal != nil {
		s.answer(ctx, o, graphql.OneShot(s.exec.DispatchError(ctx, gqlerror.List{gqlerror.Wrap(refusal)})))
		return
	}
	params.Headers = s.header
	op, errs := s.exec.CreateOperationContext(ctx, &params)
	if errs != nil {
		s.answer(ctx, o, graphql.OneShot(overhttp.Refusal(ctx, s.exec, op, errs)))
		return
	}
	release := func() {}
	if op.Operation.Operation != ast.Subscription {
		select {
		case s.requests <- struct{}{}:
			release = func() { <-s.requests }
		case <-ctx.Done():
			return
		}
	}
	next, opCtx := s.exec.DispatchOperation(ctx, op)
	started = true
	account := m.account
	s.running.Go(func() {
		defer account.Close()
		defer release()
		defer s.recover(ctx)
		s.answer(opCtx, o, next)
	})
}

// answer sends an operation's responses. One with no data is its last.
func (s *socket) answer(ctx context.Context, o *operation, next graphql.ResponseHandler) {
	last, before := `"complete"}`, o.prefix+`"next","payload":`
	for response := next(ctx); response != nil; response = next(ctx) {
		if len(response.Data) == 0 {
			errs, _ := json.Marshal(response.Errors) // Presented errors hold only text and numbers.
			last = `"error","payload":` + string(errs) + "}"
			break
		}
		s.send(framed(before, response, "}")...)
	}
	// The id is free before the client hears of the end.
	if wanted := ctx.Err() == nil; s.end(o.id, o) && wanted {
		s.send([]byte(o.prefix + last))
	}
}

// begin reports whether the operation's id was free.
func (s *socket) begin(o *operation) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.operations[o.id] != nil {
		return false
	}
	s.operations[o.id] = o
	return true
}

// end stops the operation with an id, and reports whether there was one. Given only, it spares any other that has the id by now.
func (s *socket) end(id string, only *operation) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	o := s.operations[id]
	if o == nil || only != nil && o != only {
		return false
	}
	delete(s.operations, id)
	o.cancel()
	return true
}

// recover keeps a panic to its socket. net/http does that only for a request's own goroutine.
func (s *socket) recover(ctx context.Context) {
	if cause := recover(); cause != nil {
		s.fail(ctx, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
	}
}

// fail closes the socket over a fault of the server's own, which the executor's presenter logs.
func (s *socket) fail(ctx context.Context, err error) {
	s.close(closeInternal, s.exec.DispatchError(ctx, gqlerror.List{gqlerror.Wrap(err)}).Errors[0].Message)
}
