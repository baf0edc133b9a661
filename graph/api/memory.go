package api

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/docket/docket/store/budget"
)

// errorBytes is what one of a response's errors takes, as a value and as JSON.
const errorBytes = 1 << 10

// withinBudget runs a query again, in its turn, if it found no room in the memory budget. By then it has given back its
// rows and its connection, so it waits with nothing that others need. Only the answer stays in the account afterwards.
func (h *Handler) withinBudget(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	account := budget.From(ctx)
	if !graphql.HasOperationContext(ctx) || graphql.GetOperationContext(ctx).Operation == nil {
		return next(ctx) // It is a refusal.
	}
	operation, request := graphql.GetOperationContext(ctx).Operation.Operation, account.Held()
	attempt := func(ctx context.Context) *graphql.Response {
		response := next(ctx)
		if response == nil {
			return nil
		}
		if account.Settle(request+cap(response.Data)+len(response.Errors)*errorBytes) && operation == ast.Query {
			account.Settle(request)
			return noRoom
		}
		return response
	}
	response := attempt(ctx)
	if response == noRoom {
		account.InTurn(ctx, func() { response = attempt(context.WithValue(graphql.WithFreshResponseContext(ctx), againKey{}, true)) })
	}
	if response == noRoom {
		return &graphql.Response{Data: []byte("null"), Errors: gqlerror.List{h.present(ctx, budget.ErrShort)}}
	}
	return response
}

// noRoom stands for the partial answer of a query that ran out of memory.
var noRoom = new(graphql.Response)

type againKey struct{}

// repeatable is a schema whose queries can be run again. gqlgen's own handler runs one only once.
type repeatable struct{ graphql.ExecutableSchema }

func (s repeatable) Exec(ctx context.Context) graphql.ResponseHandler {
	first := s.ExecutableSchema.Exec(ctx)
	return func(ctx context.Context) *graphql.Response {
		if ctx.Value(againKey{}) != nil {
			return s.ExecutableSchema.Exec(ctx)(ctx)
		}
		return first(ctx)
	}
}
