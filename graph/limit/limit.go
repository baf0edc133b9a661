// Package limit refuses operations that would take more than their share of the server, before
// they run. docs/limits.md lists the figures.
//
// What depends on the document alone is checked once, before validation, whose time grows with the
// square of some of them. What depends on variables is checked for each request, with no allocation.
package limit

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
)

// The limits on a document.
const (
	MaxDocumentBytes = 2 << 20
	MaxTokens        = 15_000
	MaxNameLength    = 200
	// MaxDefinitions counts operations and fragments together.
	MaxDefinitions = 300
	MaxDepth       = 25
	// MaxFragmentDepth is how deep fragments may nest with no field in between.
	MaxFragmentDepth = 20
	// MaxSelections, MaxAliases and MaxRepeats count with every fragment expanded.
	MaxSelections = 10_000
	MaxAliases    = 500
	MaxRepeats    = 100
	// MaxLiterals counts values and directives in the same way, and a string once more for every 128 bytes.
	MaxLiterals = 25_000
)

// The limits on an operation with its variables.
const (
	MaxCost       = 2_000_000
	MaxInputDepth = 20
	MaxListLength = 5_000
	// MaxInputValues counts a variable at each use, and a string or file once more for every 64 bytes.
	MaxInputValues = 600_000
)

// Guard is a gqlgen extension that holds operations to the limits.
type Guard struct {
	// Documents must be the server's query cache: a document that is found there has passed already.
	Documents *Cache[*ast.QueryDocument]
}

// ExtensionName implements graphql.HandlerExtension.
func (Guard) ExtensionName() string { return "Limits" }

// Validate implements graphql.HandlerExtension.
func (Guard) Validate(graphql.ExecutableSchema) error { return nil }

// MutateOperationParameters checks a new document.
func (g Guard) MutateOperationParameters(ctx context.Context, params *graphql.RawParams) *gqlerror.Error {
	if _, known := g.Documents.Get(ctx, params.Query); known {
		return nil
	}
	return gqlerror.WrapIfUnwrapped(checkDocument(ctx, params.Query))
}

// MutateOperationContext checks the inputs and the cost of a valid operation.
func (Guard) MutateOperationContext(ctx context.Context, op *graphql.OperationContext) *gqlerror.Error {
	_, err := Cost(op.Operation, op.Variables)
	if err == nil && op.Operation.Operation == ast.Subscription {
		err = budget.From(ctx).Pin()
	}
	return gqlerror.WrapIfUnwrapped(err)
}

func exceeded(format string, args ...any) error {
	return fault.New(fault.LimitExceeded, format, args...)
}
