// Package search finds issues by text: through an outside service while it responds, and otherwise in the database.
package search

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/query"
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
	// Query is in the query language.
	Query  string
	Filter *issue.Filter
	First  *int
	After  *string
}

// Result is a page of issues, the best match first.
type Result struct {
	store.Page[*issue.Issue]

	Source Source
	// Count returns the number of all matches. It is nil where the service answered.
	Count func(context.Context) (int, error)

	tx    *store.Tx
	words query.Words
}

// maxQuery is in characters, and leaves room for a pasted error message.
const maxQuery = 1000

func (in *Input) check() error {
	var check store.Check
	if in.Query = check.Text("query", strings.TrimSpace(in.Query), maxQuery); in.Query == "" {
		check.Fail(fault.Invalid("query", "The query must not be empty."))
	}
	return check.Err
}

func (in *Input) pageArgs() store.PageArgs { return store.PageArgs{First: in.First, After: in.After} }

// Issues searches all that the actor may read. hits is what Service.Ask returned, or nil where none was asked.
// A cursor from the source that does not answer now is CURSOR_EXPIRED.
func Issues(ctx context.Context, tx *store.Tx, hits *Hits, in Input) (*Result, error) {
	if err := in.check(); err != nil {
		return nil, err
	}
	asked, err := parse(ctx, tx, in)
	if err != nil {
		if fault.CodeOf(err) != fault.InvalidInput {
			return nil, err
		}
		whole, found, literalErr := literal(ctx, tx, in)
		if !found {
			return nil, cmp.Or(literalErr, err)
		}
		asked, hits = whole, nil // The service was not asked.
	}
	local := &inDatabase{tx: tx, terms: asked}
	// At most one of the two can read a cursor.
	localWindow, localErr := local.order().Window(in.pageArgs())
	remoteWindow, remoteErr := hits.order().Window(in.pageArgs())
	if localErr != nil && remoteErr != nil {
		return nil, localErr
	}

	if hits != nil {
		reason, failed := errors.AsType[failure](hits.err)
		switch {
		case failed:
			fallbacks.Add(ctx, 1, metric.WithAttributes(attribute.String("reason", string(reason))))
		case hits.err != nil:
			return nil, hits.err
		case remoteErr != nil:
			return nil, expired("The search service answers again")
		default:
			page, err := hits.page(ctx, tx, remoteWindow, asked)
			return &Result{Page: page, Source: FromService, tx: tx, words: asked.shown()}, err
		}
	}
	if localErr != nil {
		return nil, expired("The search service has stopped answering")
	}
	if local.terms, err = asked.orLiteral(ctx, tx, in); err != nil {
		return nil, err
	}
	page, err := local.page(ctx, localWindow)
	return &Result{Page: page, Source: FromDatabase, Count: local.count, tx: tx, words: local.shown()}, err
}

func expired(why string) error {
	return fault.New(fault.CursorExpired, "%s, so the order of results has changed. Search again from the first page.", why).At("after")
}
