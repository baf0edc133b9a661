package query

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/rebalance"
)

// Listing reads the same window of each list in a scope, and counts the lists.
type Listing struct {
	store.Listing[*issue.Issue]

	tx     *store.Tx
	scope  Scope
	filter []store.Query
	sort   *sorting
	window *store.Window[*issue.Issue]
	driver drivingCondition
}

// List checks its arguments and returns a listing that has read no issue yet. filter and order may be nil.
func List(ctx context.Context, tx *store.Tx, scope Scope, filter *issue.Filter, order *issue.Order, args store.PageArgs) (*Listing, error) {
	l := &Listing{tx: tx}
	var err error
	if l.scope, l.filter, err = narrow(ctx, tx, scope, "filter", filter); err != nil {
		return nil, err
	}
	if l.sort, err = sortingOf(ctx, tx, scope, order); err != nil {
		return nil, err
	}
	if err := l.open(ctx, args); err != nil {
		return nil, err
	}
	l.Counts = l.counts
	l.driver, err = l.findDriver(ctx)
	return l, err
}

// Len returns the number of lists.
func (l *Listing) Len() int { return len(l.scope.lists) }

// open sets the window of the listing's pages.
func (l *Listing) open(ctx context.Context, args store.PageArgs) (err error) {
	l.Pages = l.pages
	if l.window, err = l.sort.Window(args); err != nil || !l.sort.byRank && l.sort.runs == nil {
		return err
	}
	translate := rebalance.Translate
	if l.sort.runs != nil {
		translate = translateInRun
	}
	if err := translate(ctx, l.tx, "after", l.window.After); err != nil {
		return err
	}
	return translate(ctx, l.tx, "before", l.window.Before)
}

// matching starts a query for the issues of one part that pass the filter.
func (l *Listing) matching() *bun.SelectQuery {
	q := l.scope.inPart(l.scope.issues()).Where("?", join(l.filter, "AND"))
	for depth, lane := range l.scope.lanes {
		q.Where("?", lane.holds(depth))
	}
	return q
}

// planned has a filtered statement planned for its values: a rare one wants its own index, a common one the order's.
func (l *Listing) planned(q store.Query) store.Query {
	if l.filter != nil || l.scope.lanes != nil {
		return store.PlanEachTime(q)
	}
	return q
}

func (l *Listing) pages(ctx context.Context) ([]store.Page[*issue.Issue], error) {
	return l.window.Load(len(l.scope.lists), func(seek store.Seek) ([][]*issue.Issue, error) {
		sparse := l.sparse(seek.Limit)
		q, project, read := l.matching(), "part.project_id", mergeParts
		if sparse {
			q, project, read = l.all(), "i.project_id", sortMatches
		}
		scope, columns := l.scope, "?Columns"
		keys := sortKeys{[]string{seek.Key, seek.Tie}, []string{"sort_value", "id"}}
		switch {
		case l.sort.byRank:
			scope, keys = boundRanks(scope, q, project, seek), sortKeys{[]string{"i.rank"}, []string{"project_id", "rank"}}
		case seek.Key == inRuns.Key && sparse:
			q, keys = l.sort.runs.all(q, seek), sortKeys{list: []string{inRuns.Key}}
		case seek.Key == inRuns.Key:
			q, keys = l.sort.runs.first(q, seek), sortKeys{[]string{inRuns.Key}, []string{inRuns.Key}}
		default:
			if l.sort.valueless != nil && seek.Key == valueless.Key && !sparse {
				q.Where("?", l.sort.valueless.inProject())
			}
			l.sort.shape(q, seek.Segment, sparse)
			if seek.Bound(q); l.sort.unindexed && seek.Key != valueless.Key && !sparse {
				// Sorting ids alone takes half the time that whole rows do.
				q = l.scope.issues().Where("i.id = ANY (ARRAY(?))", seek.Top(q.ColumnExpr("i.id"), keys.part...))
			}
			q.ColumnExpr(seek.Key + " AS sort_value")
		}
		if l.sort.byField || l.sort.runs != nil {
			columns += ", sort_key"
		}
		return store.Lists[issue.Issue](ctx, l.tx, len(scope.lists), l.planned(read(scope, q.ColumnExpr("?TableColumns"), columns, seek, keys)))
	})
}

// sortKeys are the columns that order the issues within one part, and within a list.
type sortKeys struct{ part, list []string }

// mergeParts reads the first rows of each part from an index, and returns the first of those for each list.
func mergeParts(scope Scope, q *bun.SelectQuery, columns string, seek store.Seek, keys sortKeys) store.Query {
	f := scope.flatten()
	page := store.Select[issue.Issue]().ColumnExpr(columns).ModelTableExpr(
		`LATERAL (SELECT i.* FROM unnest((?::uuid[])[list.first:list.last], (?::uuid[])[list.first:list.last], (?::text[])[list.first:list.last])
			AS part (project_id, key, lane), LATERAL (?) AS i) AS i`,
		store.Bind(f.projects), store.Bind(f.keys), store.Bind(f.lanes), seek.Top(q, keys.part...))
	return store.SQL("SELECT list.n, page.* FROM unnest(?::integer[], ?::integer[]) WITH ORDINALITY AS list (first, last, n), LATERAL (?) AS page",
		f.from, f.to, seek.Top(page, keys.list...))
}

// sortMatches finds the rows of all parts at once, and returns the first for each list.
func sortMatches(scope Scope, q *bun.SelectQuery, columns string, seek store.Seek, keys sortKeys) store.Query {
	return store.Select[issue.Issue]().ColumnExpr("list, "+columns).
		ModelTableExpr("(SELECT *, row_number() OVER (PARTITION BY list ORDER BY "+seek.Order(keys.list...)+") AS place FROM (?) AS i) AS i",
			scope.eachPart(scope.share(q).ColumnExpr("i.*"))).
		Where("place <= ?", seek.Limit).Order("list", "place")
}

// boundRanks is Seek.Bound for the order of ranks, which goes project by project. A position's tie is its project,
// and it bounds that project alone; the returned scope lacks the projects that lie beyond it.
func boundRanks(scope Scope, q *bun.SelectQuery, projectColumn string, seek store.Seek) Scope {
	if low := seek.Low; low != nil {
		scope = scope.only(func(project store.ID) bool { return project.Compare(low.Tie) >= 0 })
		q.Where("i.rank > CASE "+projectColumn+" WHEN ? THEN ? ELSE '' END", low.Tie, low.Key)
	}
	if high := seek.High; high != nil {
		scope = scope.only(func(project store.ID) bool { return project.Compare(high.Tie) <= 0 })
		q.Where("i.rank < CASE "+projectColumn+" WHEN ? THEN ? ELSE '~' END", high.Tie, high.Key)
	}
	return scope
}
