package streaming

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/docket/docket/graph/overhttp"
	"github.com/docket/docket/store/budget"
)

// SSE is a graphql.Transport for graphql-sse, with a connection for each operation.
// The request's context has the caller, and has been through WithExpiry.
type SSE struct{ Options }

// Supports implements graphql.Transport.
func (SSE) Supports(r *http.Request) bool { return overhttp.Accepted(r).Events }

// Do implements graphql.Transport.
func (t SSE) Do(w http.ResponseWriter, r *http.Request, exec graphql.GraphExecutor) {
	account := budget.From(r.Context())
	spool := account.Spool()
	defer spool.Close()
	op, refusal := overhttp.Prepare(w, r, exec, spool)
	subscription := op != nil && op.Operation.Operation == ast.Subscription
	if op == nil && refusal == nil || !subscription && !overhttp.Accepted(r).PrefersEvents {
		overhttp.Respond(w, r, exec, op, refusal)
		return
	}
	ctx, cancel := context.WithCancelCause(r.Context())
	defer cancel(nil)
	next, opCtx := graphql.OneShot(refusal), ctx
	if op != nil {
		// This comes before the headers, so that a client that has them misses no later change.
		next, opCtx = exec.DispatchOperation(ctx, op)
	}

	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store, no-transform")
	w.Header().Set("X-Accel-Buffering", "no") // nginx would hold events back.
	stream := &eventStream{
		w: w, control: http.NewResponseController(w), sender: overhttp.Sender(account.Budget(), w), timeout: t.writeTimeout(), cancel: cancel,
	}
	if subscription {
		spool.Close() // A subscription has no files, and may last for days.
		stream.send([]byte(comment))
		var tending sync.WaitGroup
		tending.Go(func() { t.tend(ctx, stream) })
		defer tending.Wait()
		defer cancel(nil)
	}

	for response := next(opCtx); response != nil; response = next(opCtx) {
		stream.next(response)
	}
	if errors.Is(context.Cause(ctx), errExpired) {
		stream.next(exec.DispatchError(r.Context(), gqlerror.List{gqlerror.Wrap(errExpired)}))
	} else if ctx.Err() != nil {
		return // With no complete event, the client connects again.
	}
	stream.send([]byte("event: complete\ndata:\n\n"))
}

// tend keeps a quiet stream open, and ends it with its token or the server.
func (t SSE) tend(ctx context.Context, stream *eventStream) {
	expired := time.After(untilExpiry(ctx))
	for ctx.Err() == nil {
		select {
		case <-time.After(heartbeat):
			stream.send([]byte(comment))
		case <-expired:
			stream.cancel(errExpired)
		case <-t.Shutdown:
			stream.cancel(nil)
			stream.hurry()
		case <-ctx.Done():
		}
	}
}

// comment is the least that a stream can say.
const comment = ":\n\n"

type eventStream struct {
	mu      sync.Mutex
	w       http.ResponseWriter
	control *http.ResponseController
	sender  *budget.Sender
	timeout time.Duration
	cancel  context.CancelCauseFunc
}

// next sends a response, whose JSON is on one line.
func (s *eventStream) next(response *graphql.Response) {
	s.send(framed("event: next\ndata: ", response, "\n\n")...)
}

// send ends the stream if the client does not take the event.
func (s *eventStream) send(event ...[]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.control.SetWriteDeadline(time.Now().Add(s.timeout)) // A test's recorder takes none.
	if err := errors.Join(s.sender.Send(s.w, event...), s.control.Flush()); err != nil {
		s.cancel(err)
	}
}

// hurry keeps a client that has stopped reading from holding up a shutdown.
func (s *eventStream) hurry() { _ = s.control.SetWriteDeadline(time.Now().Add(time.Second)) }
