package query

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

// Matches is the issues of Everywhere or Current that pass a filter, for a statement
// about something else, such as their history.
type Matches struct{ list *Listing }

// Match compiles the filter in an input field. The filter may be nil.
func Match(ctx context.Context, tx *store.Tx, scope Scope, at string, filter *issue.Filter) (*Matches, error) {
	var err error
	l := &Listing{tx: tx, sort: &sorting{}}
	if l.scope, l.filter, err = narrow(ctx, tx, scope, at, filter); err != nil {
		return nil, err
	}
	l.driver, err = l.findDriver(ctx)
	return &Matches{l}, err
}

// Projects returns the only projects that can hold a match.
func (m *Matches) Projects() []store.ID { return m.list.scope.Projects() }

// Condition returns what an issue i of those projects has to meet.
func (m *Matches) Condition() store.Query { return join(m.list.filter, "AND") }

// IDs starts a query for the ids of all matches.
func (m *Matches) IDs() *bun.SelectQuery { return m.list.all().ColumnExpr("i.id") }

// Planned has a statement that holds the condition planned for its values.
func (m *Matches) Planned(q store.Query) store.Query { return m.list.planned(q) }

// Few returns the matches where they are few enough to start a statement from.
func (m *Matches) Few(ctx context.Context) (ids []store.ID, few bool, err error) {
	if counted := m.list.driver.size > 0; m.list.filter == nil || counted && !m.list.sparse(store.DefaultPageSize) {
		return nil, false, nil
	}
	ids, err = store.Values[store.ID](ctx, m.list.tx, store.PlanEachTime(m.IDs().Limit(rareMatches+1)))
	return ids, len(ids) <= rareMatches, err
}
