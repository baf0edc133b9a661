package api

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

// present gives an error its code and status, and keeps from the client whatever was not meant for it.
func (h *Handler) present(ctx context.Context, err error) *gqlerror.Error {
	cause := graphql.DefaultErrorPresenter(ctx, err)
	path, field := cause.Path, graphql.GetFieldContext(ctx)
	f, isFault := errors.AsType[*fault.Error](err)
	switch {
	case field != nil && len(path) > len(field.Path()):
		// gqlgen could not read an argument, and gives the argument's path after the field's.
		path = field.Path()
		input := dotted(cause.Path[len(path):])
		if !isFault {
			f = fault.New(fault.InvalidInput, "The value of %s cannot be read: %.200s.", input, cause.Message)
		}
		f = f.At(input)
	case errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), store.ErrTimedOut):
		f = fault.New(fault.Unavailable, "The request passed the time limit of %s. Try again, or ask for less.", h.options.RequestTimeout)
	case isFault:
	case ctx.Err() != nil && errors.Is(err, ctx.Err()):
		f = fault.New(fault.Unavailable, "The request was cancelled.")
	case field == nil && (cause.Err == nil || cause.Extensions["code"] != nil):
		f, path = refusedRequest(cause), nil
	default:
		slog.ErrorContext(ctx, "request failed", "error", err)
		f = fault.New(fault.Internal, "Something went wrong in the server.")
		if h.options.RequestID != nil {
			f = f.With("requestId", h.options.RequestID(ctx))
		}
	}
	if store.MaybeApplied(ctx) {
		f = f.With("maybeApplied", true)
		if f.Code == fault.Unavailable {
			f.Message = strings.TrimSuffix(f.Message, " Try again.") + " The change may have been saved: check before sending it again, unless it has an idempotency key."
		}
	}
	extensions := map[string]any{"code": f.Code, "status": f.Code.Status()}
	if maps.Copy(extensions, f.Details); f.Field != "" {
		extensions["field"] = f.Field
	}
	return &gqlerror.Error{Err: f, Message: f.Message, Path: path, Locations: cause.Locations, Extensions: extensions}
}

// refusedRequest returns why gqlgen refused a document, its variables or its hash. Its messages can quote all that was sent.
func refusedRequest(cause *gqlerror.Error) *fault.Error {
	switch {
	case cause.Extensions["code"] == string(fault.PersistedQueryNotFound):
		return fault.New(fault.PersistedQueryNotFound, "%s", cause.Message) // Clients look for this very message.
	case len(cause.Path) > 1 && cause.Path[0] == ast.PathName("variable"):
		variable := fmt.Sprintf("%.500s", dotted(cause.Path[1:]))
		return fault.Invalid(variable, "Variable $%s: %.200s.", variable, cause.Message)
	default:
		return fault.New(fault.InvalidInput, "%.500s", cause.Message)
	}
}

func dotted(path ast.Path) string {
	steps := make([]string, len(path))
	for i, step := range path {
		steps[i] = fmt.Sprint(step)
	}
	return strings.Join(steps, ".")
}

func recovered(_ context.Context, cause any) error {
	return fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
}
