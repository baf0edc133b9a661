package graph

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"runtime/debug"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/docket/docket/store/fault"
)

// present gives an error its code and status, and keeps from the client whatever was not meant for it.
func (h *Handler) present(ctx context.Context, err error) *gqlerror.Error {
	presented := graphql.DefaultErrorPresenter(ctx, err)
	f, ok := errors.AsType[*fault.Error](err)
	switch {
	case ok:
	case presented.Extensions["code"] != nil: // gqlgen refused the document or its variables.
		f = fault.New(fault.InvalidInput, "%s", presented.Message)
	default:
		slog.ErrorContext(ctx, "request failed", "error", err)
		f = fault.New(fault.Internal, "Something went wrong in the server.")
		if h.root.RequestID != nil {
			f = f.With("requestId", h.root.RequestID(ctx))
		}
	}
	extensions := map[string]any{"code": f.Code, "status": f.Code.Status()}
	if maps.Copy(extensions, f.Details); f.Field != "" {
		extensions["field"] = f.Field
	}
	return &gqlerror.Error{Err: f, Message: f.Message, Path: presented.Path, Locations: presented.Locations, Extensions: extensions}
}

func recovered(_ context.Context, cause any) error {
	return fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
}
