// Package overhttp serves queries and mutations as the GraphQL over HTTP specification asks.
//
// It differs from gqlgen's POST and GET transports in that it sends the executor's JSON as it is,
// where those parse and copy it once more, and in that it bounds what it reads.
package overhttp

import (
	"context"
	"encoding/json"
	"errors"
	"mime"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/docket/docket/store/fault"
)

const (
	plainJSON   = "application/json; charset=utf-8"
	graphqlJSON = "application/graphql-response+json; charset=utf-8"

	// maxRefusals is how many of a document's faults are listed.
	maxRefusals = 20
)

// Transport is a graphql.Transport for POST, with or without files, and GET. Add it last: it takes every request, so that
// one that fits no transport is told why.
type Transport struct{}

// Supports implements graphql.Transport.
func (Transport) Supports(*http.Request) bool { return true }

// Do implements graphql.Transport.
func (Transport) Do(w http.ResponseWriter, r *http.Request, exec graphql.GraphExecutor) {
	op, refusal := Prepare(w, r, exec)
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

// Prepare answers the request's operation, or else the response that refuses it. It answers neither
// for a request that is wrong as HTTP, which it refuses itself.
func Prepare(w http.ResponseWriter, r *http.Request, exec graphql.GraphExecutor) (*graphql.OperationContext, *graphql.Response) {
	w.Header().Set("Content-Type", negotiate(r.Header.Get("Accept")))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")

	params, err := read(w, r)
	if bad, ok := errors.AsType[*badRequest](err); ok {
		refuse(w, r, exec, bad.status, bad.cause)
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

// Refusal answers the response for an operation that the executor would not create.
func Refusal(ctx context.Context, exec graphql.GraphExecutor, op *graphql.OperationContext, errs gqlerror.List) *graphql.Response {
	return exec.DispatchError(graphql.WithOperationContext(ctx, op), errs[:min(len(errs), maxRefusals)])
}

func refuse(w http.ResponseWriter, r *http.Request, exec graphql.GraphExecutor, status int, err error) {
	if status == http.StatusMethodNotAllowed {
		w.Header().Set("Allow", "GET, POST")
	}
	send(w, r, status, exec.DispatchError(r.Context(), gqlerror.List{gqlerror.WrapIfUnwrapped(err)}))
}

// negotiate answers the more wanted of the two media types, and plain JSON where neither is named.
func negotiate(accept string) string {
	best, weight := plainJSON, 0.0
	if !strings.Contains(accept, "graphql-response") {
		return best
	}
	for item := range strings.SplitSeq(accept, ",") {
		mediaType, params, _ := mime.ParseMediaType(item)
		q, err := strconv.ParseFloat(params["q"], 64)
		if err != nil {
			q = 1
		}
		if offer := mediaType + "; charset=utf-8"; q > weight && (offer == plainJSON || offer == graphqlJSON) {
			best, weight = offer, q
		}
	}
	return best
}

// refusalStatus answers the status for a well-formed request that was refused before it ran.
func refusalStatus(header http.Header, err error) int {
	if f, ok := errors.AsType[*fault.Error](err); ok && f.Code == fault.RateLimited {
		header.Set("Retry-After", "1")
		return http.StatusTooManyRequests
	}
	// Clients of plain JSON take any other status for a failure of something in between.
	if header.Get("Content-Type") == plainJSON {
		return http.StatusOK
	}
	return http.StatusBadRequest
}

// Around answers the JSON before and after a response's data. There is no data entry unless execution began.
func Around(response *graphql.Response) (head, tail []byte) {
	head, tail = []byte(`{"data":`), []byte(`}`)
	if len(response.Errors) > 0 || len(response.Extensions) > 0 {
		rest, err := json.Marshal(struct {
			Errors     gqlerror.List  `json:"errors,omitempty"`
			Extensions map[string]any `json:"extensions,omitempty"`
		}{response.Errors, response.Extensions})
		if err != nil {
			panic(err) // the server's recovery answers INTERNAL
		}
		if head = rest[:len(rest)-1]; len(response.Data) > 0 {
			head = append(head, `,"data":`...)
		}
	}
	return head, tail
}

func send(w http.ResponseWriter, r *http.Request, status int, response *graphql.Response) {
	head, tail := Around(response)
	// The time to read the answer starts now, however long it took to make. A test's recorder takes no deadline.
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(TransferTime))
	size := len(head) + len(response.Data) + len(tail)
	write := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", strconv.Itoa(size))
		w.WriteHeader(status)
		for _, part := range [...][]byte{head, response.Data, tail} {
			_, _ = w.Write(part) // a client that has gone needs no answer
		}
	})
	if size >= minCompressed {
		write = compressed(write)
	}
	write(w, r)
}
