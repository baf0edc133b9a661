// Package overhttp serves queries and mutations as the GraphQL over HTTP specification asks.
//
// It differs from gqlgen's POST and GET transports in that it sends the executor's JSON as it is,
// where those parse and copy it once more, and in that it bounds what it reads.
package overhttp

import (
	"context"
	"errors"
	"net/http"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
)

// maxRefusals is how many of a document's faults are listed.
const maxRefusals = 20

// Transport is a graphql.Transport for POST, with or without files, and GET. Add it last: it takes every request, so that
// one that fits no transport is told why.
type Transport struct{}

// Supports implements graphql.Transport.
func (Transport) Supports(*http.Request) bool { return true }

// Do implements graphql.Transport.
func (Transport) Do(w http.ResponseWriter, r *http.Request, exec graphql.GraphExecutor) {
	spool := budget.From(r.Context()).Spool()
	defer spool.Close()
	op, refusal := Prepare(w, r, exec, spool)
	Respond(w, r, exec, op, refusal)
}

// Respond runs what Prepare returned, and sends the result as JSON.
func Respond(w http.ResponseWriter, r *http.Request, exec graphql.GraphExecutor, op *graphql.OperationContext, refusal *graphql.Response) {
	switch {
	case refusal != nil:
		send(w, r, refusalStatus(w.Header(), refusal.Errors[0]), refusal)
	case op == nil:
	case op.Operation.Operation == ast.Subscription:
		refuse(w, r, exec, http.StatusBadRequest, fault.New(fault.InvalidInput,
			"A subscription needs a WebSocket (graphql-transport-ws) or the header Accept: text/event-stream."))
	default:
		next, opCtx := exec.DispatchOperation(r.Context(), op)
		if response := next(opCtx); response != nil {
			send(w, r, http.StatusOK, response)
		} else {
			refuse(w, r, exec, http.StatusServiceUnavailable, fault.New(fault.Unavailable, "The request ended before it could run."))
		}
	}
}

// Prepare returns the request's operation, or else the response that refuses it. It returns neither
// for a request that is wrong as HTTP, which it refuses itself. The operation's files are in spool.
func Prepare(w http.ResponseWriter, r *http.Request, exec graphql.GraphExecutor, spool *budget.Spool) (*graphql.OperationContext, *graphql.Response) {
	w.Header().Set("Content-Type", Accepted(r).json)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")

	params, err := read(w, r, spool)
	if bad, ok := errors.AsType[*badRequest](err); ok {
		refuse(w, r, exec, bad.status, bad.cause)
		return nil, nil
	} else if err != nil {
		refuse(w, r, exec, fault.CodeOf(err).Status(), err)
		return nil, nil
	}
	op, errs := exec.CreateOperationContext(r.Context(), params)
	switch {
	case errs != nil:
		return nil, Refusal(r.Context(), exec, op, errs)
	case op.Operation.Operation == ast.Mutation && r.Method != http.MethodPost:
		refuse(w, r, exec, http.StatusMethodNotAllowed, fault.New(fault.InvalidInput, "Send mutations by POST."))
		return nil, nil
	}
	return op, nil
}

// Refusal returns the response for an operation that the executor would not create.
func Refusal(ctx context.Context, exec graphql.GraphExecutor, op *graphql.OperationContext, errs gqlerror.List) *graphql.Response {
	return exec.DispatchError(graphql.WithOperationContext(ctx, op), errs[:min(len(errs), maxRefusals)])
}

func refuse(w http.ResponseWriter, r *http.Request, exec graphql.GraphExecutor, status int, err error) {
	switch status {
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", "GET, POST")
	case http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	send(w, r, status, exec.DispatchError(r.Context(), gqlerror.List{gqlerror.WrapIfUnwrapped(err)}))
}

// refusalStatus returns the status for a well-formed request that was refused before it ran.
func refusalStatus(header http.Header, err error) int {
	if code := fault.CodeOf(err); code == fault.RateLimited || code == fault.Unavailable {
		header.Set("Retry-After", "1")
		return code.Status()
	}
	// Clients of plain JSON take any other status for a failure of something in between.
	if header.Get("Content-Type") == plainJSON {
		return http.StatusOK
	}
	return http.StatusBadRequest
}
