package issue

import (
	"context"
	"slices"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
)

// Listing reads the same window of each list in a scope, and counts the lists.
type Listing struct {
	store.Listing[*Issue]

	tx     *store.Tx
	scope  Scope
	filter store.Query // Nil where there is no condition.
	sort   *sorting
	window *store.Window[*Issue]
}

// List checks its arguments and answers a listing that has read no issue yet. filter and order may be nil.
func List(ctx context.Context, tx *store.Tx, scope Scope, filter *Filter, order *Order, args store.PageArgs) (*Listing, error) {
	l := &Listing{tx: tx}
	var err error
	if l.scope, l.filter, err = narrow(ctx, tx, scope, filter); err != nil {
		return nil, err
	}
	if l.sort, err = sortingOf(ctx, tx, scope, order); err != nil {
		return nil, err
	}
	if l.window, err = l.sort.Window(args); err != nil {
		return nil, err
	}
	if l.sort.byRank {
		if err := carry(ctx, tx, "after", l.window.After); err != nil {
			return nil, err
		}
		if err := carry(ctx, tx, "before", l.window.Before); err != nil {
			return nil, err
		}
	}
	l.Pages, l.Counts = l.pages, l.counts
	return l, nil
}

// matching starts a query for the issues of one part that pass the filter.
func (l *Listing) matching() *bun.SelectQuery {
	table, where := l.scope.source()
	q := store.Select[Issue]().ModelTableExpr(table).Where(where)
	if l.filter != nil {
		q.Where("?", l.filter)
	}
	return q
}

// planned has a filtered statement planned for its values: a rare one wants its own index, a common one the order's.
func (l *Listing) planned(q store.Query) store.Query {
	if l.filter != nil {
		return store.Tailored(q)
	}
	return q
}

func (l *Listing) pages(ctx context.Context) ([]store.Page[*Issue], error) {
	return l.window.Load(len(l.scope.lists), func(seek store.Seek) ([][]*Issue, error) {
		scope, q := l.scope, l.matching()
		merge := []string{"sort_value", "id"}
		if l.sort.byRank {
			scope, merge = seekRank(scope, q, seek), []string{"project_id", "rank"}
		} else {
			l.sort.shape(q, seek.Stretch)
			seek.Apply(q.ColumnExpr(seek.Key + " AS sort_value"))
		}
		q.ColumnExpr("?TableColumns")

		columns := "?Columns"
		if l.sort.byField {
			columns += ", sort_key"
		}
		f := scope.flatten()
		page := store.Select[Issue]().ColumnExpr(columns).ModelTableExpr(
			"LATERAL (SELECT i.* FROM unnest((?::uuid[])[list.first:list.last], (?::uuid[])[list.first:list.last]) AS part (project_id, key), LATERAL (?) AS i) AS i",
			store.Bind(f.projects), store.Bind(f.keys), q)
		return store.Lists[Issue](ctx, l.tx, len(scope.lists), l.planned(store.SQL(
			"SELECT list.n, page.* FROM unnest(?::integer[], ?::integer[]) WITH ORDINALITY AS list (first, last, n), LATERAL (?) AS page",
			f.from, f.to, seek.Top(page, merge...))))
	})
}

// seekRank is Seek.Apply for the order of ranks, which goes project by project. A position's tie is its project,
// and it bounds that project alone; the answered scope lacks the projects that lie beyond it.
func seekRank(scope Scope, q *bun.SelectQuery, seek store.Seek) Scope {
	if low := seek.Low; low != nil {
		scope = scope.only(func(project store.ID) bool { return project.Compare(low.Tie) >= 0 })
		q.Where("i.rank > CASE part.project_id WHEN ? THEN ? ELSE '' END", low.Tie, low.Key)
	}
	if high := seek.High; high != nil {
		scope = scope.only(func(project store.ID) bool { return project.Compare(high.Tie) <= 0 })
		q.Where("i.rank < CASE part.project_id WHEN ? THEN ? ELSE '~' END", high.Tie, high.Key)
	}
	seek.Top(q, "i.rank")
	return scope
}

// counted is the FROM and WHERE for one part in the table of counts, or "" where that table cannot answer.
func (l *Listing) counted() string {
	if l.filter != nil || l.scope.trash || !slices.Contains([]string{"", "status_id"}, l.scope.column) {
		return ""
	}
	_, where := l.scope.source()
	return "issue_count AS i WHERE " + where
}

func (l *Listing) counts(ctx context.Context) ([]int, error) {
	var q store.Query = l.matching().ColumnExpr("count(*)")
	if from := l.counted(); from != "" {
		q = store.SQL("SELECT issues AS count FROM " + from + " OFFSET 0")
	}
	return store.Counts(ctx, l.tx, len(l.scope.lists), l.planned(l.scope.eachPart(q)))
}
