package api

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"io"
	"maps"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/idempotency"
)

// retries is a gqlgen extension that gives each mutation field its idempotency key, and tracks whether it may have been applied.
type retries struct{}

func (retries) ExtensionName() string { return "Retries" }

func (retries) Validate(graphql.ExecutableSchema) error { return nil }

func (r retries) MutateOperationContext(_ context.Context, op *graphql.OperationContext) *gqlerror.Error {
	if op.Operation.Operation != ast.Mutation {
		return nil
	}
	text, err := keyOf(op)
	if text == "" {
		return gqlerror.WrapIfUnwrapped(err)
	}
	// The key is stored nowhere, so with it as salt the hash reveals nothing of a secret in the request.
	request := sha256.New()
	err = digest(request, []any{text, op.RawQuery, op.Operation.Name, op.Variables})
	op.Stats.SetExtension(r.ExtensionName(), idempotency.Key{Text: text, Request: request.Sum(nil)})
	return gqlerror.WrapIfUnwrapped(err)
}

func (r retries) InterceptRootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	op := graphql.GetOperationContext(ctx)
	if op.Operation.Operation != ast.Mutation {
		return next(ctx)
	}
	if key, ok := op.Stats.GetExtension(r.ExtensionName()).(idempotency.Key); ok {
		ctx = idempotency.With(ctx, key, graphql.GetRootFieldContext(ctx).Field.Alias)
	}
	return next(store.TrackOutcome(ctx))
}

// keyOf returns the operation's idempotency key, or "".
func keyOf(op *graphql.OperationContext) (string, error) {
	var keys []string
	if op.Headers.Get("Sec-WebSocket-Key") == "" { // A socket's headers stand for all its operations.
		keys = slices.Clone(op.Headers.Values("Idempotency-Key"))
	}
	if given := op.Extensions["idempotencyKey"]; given != nil {
		text, _ := given.(string)
		keys = append(keys, text)
	}
	switch keys = slices.Compact(keys); {
	case len(keys) == 0:
		return "", nil
	case len(keys) > 1:
		return "", fault.New(fault.InvalidInput, "The request has two different idempotency keys. Send one.")
	case keys[0] == "" || len(keys[0]) > idempotency.MaxKeyLength:
		return "", fault.New(fault.InvalidInput, "An idempotency key must be a string of 1 to %d bytes, such as a UUID.", idempotency.MaxKeyLength)
	}
	return keys[0], nil
}

// digest hashes a JSON value, files included, whatever the order of its objects' members.
func digest(h hash.Hash, value any) error {
	var parts []any
	switch value := value.(type) {
	case map[string]any:
		fmt.Fprintf(h, "{%d:", len(value))
		for _, name := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, name, value[name])
		}
	case []any:
		fmt.Fprintf(h, "[%d:", len(value))
		parts = value
	case []map[string]any: // One value was sent for a list of them.
		parts = []any{value[0]}
	case string:
		fmt.Fprintf(h, `"%d:`, len(value))
		_, _ = io.WriteString(h, value) // A hash takes everything.
	case graphql.Upload:
		fmt.Fprintf(h, "<%q%q%d:", value.Filename, value.ContentType, value.Size)
		if _, err := io.Copy(h, value.File); err != nil {
			return err
		}
		_, err := value.File.Seek(0, io.SeekStart)
		return err
	default:
		fmt.Fprintf(h, "=%v;", value)
	}
	for _, part := range parts {
		if err := digest(h, part); err != nil {
			return err
		}
	}
	return nil
}
