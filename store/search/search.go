// Package search finds issues by text: through an outside service while it answers, and otherwise in the database.
package search

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
)

var fallbacks, _ = otel.Meter("docket/search").Int64Counter("docket.search.fallbacks",
	metric.WithDescription("Searches that the database answered because the search service did not."))

// Source is what answered a search.
type Source string

// The sources, as GraphQL names them.
const (
	FromService  Source = "SEARCH_SERVICE"
	FromDatabase Source = "DATABASE"
)

// Input asks for one page of a search.
type Input struct {
	Query  string
	Filter *issue.Filter
	First  *int
	After  *string
}

// Result is a page of issues, the best match first.
type Result struct {
	store.Page[*issue.Issue]

	Source Source
}

// Issues searches all that the actor may read. service is nil where there is none.
// A cursor from the source that does not answer now is CURSOR_EXPIRED.
func Issues(ctx context.Context, tx *store.Tx, service *Service, in Input) (*Result, error) {
	var check store.Check
	if in.Query = check.Name("query", in.Query); check.Err != nil {
		return nil, check.Err
	}
	filter, err := issue.Condition(ctx, tx, in.Filter)
	if err != nil {
		return nil, err
	}
	if filter == nil {
		filter = store.SQL("true")
	}
	args := store.PageArgs{First: in.First, After: in.After}
	local := &inDatabase{tx: tx, query: in.Query, filter: filter, asked: in.Filter}
	remote := &inService{tx: tx, service: service, query: in.Query, filter: filter}
	// At most one of the two can read a cursor.
	localWindow, localErr := local.order().Window(args)
	remoteWindow, remoteErr := remote.order().Window(args)
	if localErr != nil && remoteErr != nil {
		return nil, localErr
	}

	if service != nil {
		if remoteErr != nil {
			// Only asking tells whether the cursor's source is still the one in use.
			remoteWindow, _ = remote.order().Window(store.PageArgs{First: new(0)})
		}
		page, err := remote.page(ctx, remoteWindow)
		reason, failed := errors.AsType[failure](err)
		switch {
		case failed:
			fallbacks.Add(ctx, 1, metric.WithAttributes(attribute.String("reason", string(reason))))
		case err != nil:
			return nil, err
		case remoteErr != nil:
			return nil, expired("The search service answers again")
		default:
			return &Result{page, FromService}, nil
		}
	}
	if localErr != nil {
		return nil, expired("The search service has stopped answering")
	}
	page, err := local.page(ctx, localWindow)
	return &Result{page, FromDatabase}, err
}

func expired(why string) error {
	return fault.New(fault.CursorExpired, "%s, so the order of results has changed. Search again from the first page.", why).At("after")
}
