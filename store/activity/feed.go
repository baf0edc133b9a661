package activity

import (
	"cmp"
	"context"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/query"
	"github.com/docket/docket/store/user"
)

// Filter matches an entry where every condition that it gives holds.
type Filter struct {
	Actor     *issue.IDFilter
	Kind      []change.ActivityKind
	CreatedAt *issue.DateTimeFilter
	Issue     *issue.Filter
}

var newestFirst = store.Order[*Activity]{Name: "feed", Descending: true, Segments: oldestFirst.Segments, Position: oldestFirst.Position}

// feed is the history of all issues outside the trash that the actor may read, under a filter.
type feed struct {
	tx     *store.Tx
	issues *query.Matches
	// conditions are on the entry a.
	conditions []store.Query
	// actors and kinds, unless nil, are the only ones wanted.
	actors []store.ID
	kinds  []string
}

// Feed returns one list of the entries that pass a filter, newest first. The filter may be nil.
func Feed(ctx context.Context, tx *store.Tx, filter *Filter, args store.PageArgs) (none store.Listing[*Activity], err error) {
	window, err := newestFirst.Window(args)
	if err != nil {
		return none, err
	}
	f := &feed{tx: tx}
	if err := f.compile(ctx, cmp.Or(filter, &Filter{})); err != nil {
		return none, err
	}
	return store.Listing[*Activity]{
		Pages: func(ctx context.Context) ([]store.Page[*Activity], error) {
			return window.Load(1, func(seek store.Seek) ([][]*Activity, error) {
				entries, err := f.page(ctx, seek)
				return [][]*Activity{entries}, err
			})
		},
		Counts: func(ctx context.Context) ([]int, error) {
			return store.Values[int](ctx, tx, store.PlanEachTime(f.entries().ColumnExpr("count(*)").
				Where("a.project_id = ANY(?) AND a.issue_id IN (?)", store.Bind(f.issues.Projects()), f.issues.IDs())))
		},
	}, nil
}

func (f *feed) compile(ctx context.Context, filter *Filter) (err error) {
	actor := store.Deref(filter.Actor)
	if actor.In != nil {
		var check store.Check
		if check.AtMost("filter.actor.in", len(actor.In), query.MaxFilterList); check.Err != nil {
			return check.Err
		}
		people, err := user.Load(ctx, f.tx, store.Unique(user.Candidates(f.tx, actor.In...)))
		if err != nil {
			return err
		}
		f.actors = store.Map(store.Filter(people, func(u *user.User) bool { return u != nil }), func(u *user.User) store.ID { return u.ID })
		f.conditions = append(f.conditions, store.SQL("a.actor_id = ANY(?)", f.actors))
	}
	if actor.IsEmpty != nil {
		f.conditions = append(f.conditions, store.SQL("(a.actor_id IS NULL) = ?", *actor.IsEmpty))
	}
	if filter.Kind != nil {
		f.kinds = store.Map(store.Unique(filter.Kind), func(k change.ActivityKind) string { return string(k) })
		f.conditions = append(f.conditions, store.SQL("a.kind = ANY(?)", f.kinds))
	}
	f.conditions = append(f.conditions, query.Compare("a.created_at", filter.CreatedAt)...)
	everywhere, err := query.Everywhere(ctx, f.tx)
	if err != nil {
		return err
	}
	f.issues, err = query.Match(ctx, f.tx, everywhere, "filter.issue", filter.Issue)
	return err
}

func (f *feed) entries() *bun.SelectQuery {
	q := store.Select[Activity]()
	for _, condition := range f.conditions {
		q.Where("?", condition)
	}
	return q
}

// page reads the newest entries of some ranges of an index, and merges them. The ranges are the matching issues where those
// are few. Otherwise they are the projects, each split by the wanted actors or kinds so that rare ones need no search.
func (f *feed) page(ctx context.Context, seek store.Seek) ([]*Activity, error) {
	ids, few, err := f.issues.Few(ctx)
	if err != nil {
		return nil, err
	}
	q, ranges := seek.Apply(f.entries()), store.SQL("unnest(?::uuid[]) AS issue (id)", ids)
	if few {
		q.Where("a.issue_id = issue.id")
	} else {
		q.Where("a.project_id = project.id AND (SELECT ? FROM issue AS i WHERE i.id = a.issue_id)", f.issues.Condition())
		switch ranges = store.SQL("unnest(?::uuid[]) AS project (id)", f.issues.Projects()); {
		case f.actors != nil:
			ranges = store.SQL("?, unnest(?::uuid[]) AS actor (id)", ranges, f.actors)
			q.Where("a.actor_id = actor.id")
		case f.kinds != nil:
			ranges = store.SQL("?, unnest(?::text[]) AS wanted (kind)", ranges, f.kinds)
			q.Where("a.kind = wanted.kind")
		}
	}
	merged := store.Select[Activity]().ModelTableExpr("?, LATERAL (?) AS a", ranges, q)
	return store.All[Activity](ctx, f.tx, f.issues.Planned(seek.Top(merged, seek.Key, seek.Tie)))
}
