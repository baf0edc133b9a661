package search

import (
	"context"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/query"
)

// The groups of results, in their order. Each is newest first.
const (
	byKey = iota
	byTitle
	byDescription
)

// inDatabase is one search of titles and descriptions.
type inDatabase struct {
	tx     *store.Tx
	query  string
	filter store.Query
	// asked is the filter as it was given.
	asked *issue.Filter

	projects []store.ID
	// keyed is the issue whose key the query is, or zero.
	keyed store.ID
	// passing holds the issues that pass the filter, where they are few.
	passing []store.ID
	few     bool
}

func (s *inDatabase) order() store.Order[*issue.Issue] {
	newest := store.By[time.Time]("i.created_at", "i.id")
	return store.Order[*issue.Issue]{
		Name: string(FromDatabase), Descending: true, Stretches: []store.Stretch{byKey: newest, byTitle: newest, byDescription: newest},
		Position: func(i *issue.Issue) store.Position {
			group := byDescription
			if i.ID == s.keyed {
				group = byKey
			} else if strings.Contains(store.Fold(i.Title), store.Fold(s.query)) {
				group = byTitle
			}
			return store.Position{Stretch: group, Key: i.CreatedAt, Tie: i.ID}
		},
	}
}

func (s *inDatabase) page(ctx context.Context, window *store.Window[*issue.Issue]) (none store.Page[*issue.Issue], err error) {
	scope, err := query.Everywhere(ctx, s.tx)
	if err != nil {
		return none, err
	}
	keyed, err := issue.IDs(ctx, s.tx, issue.ParseKey(s.query))
	if err != nil {
		return none, err
	}
	s.projects, s.keyed = scope.Projects(), keyed[0]
	if s.asked != nil {
		if s.passing, s.few, err = query.Few(ctx, s.tx, scope, s.asked); err != nil {
			return none, err
		}
	}

	// The window reads the groups in turn, from that of its cursor, until the page is full.
	group := store.Deref(window.After).Stretch
	pages, err := window.Load(1, func(seek store.Seek) ([][]*issue.Issue, error) {
		found, err := s.read(ctx, group, seek)
		group++
		return [][]*issue.Issue{found}, err
	})
	return store.First(pages), err
}

func (s *inDatabase) read(ctx context.Context, group int, seek store.Seek) ([]*issue.Issue, error) {
	q := seek.Apply(store.Select[issue.Issue]().Where("?", s.filter))
	if group == byKey {
		return s.among(ctx, q, store.Filter([]store.ID{s.keyed}, func(id store.ID) bool { return !id.IsZero() }))
	}
	q.Where("i.id IS DISTINCT FROM ?", s.keyed)

	// The indexed text is the title, an X and the description. Folded text holds no other capital.
	literal := store.Containing(s.query)
	// The planner would take a bare LIKE for rare, and sort all matches.
	pattern, condition := literal+"X%", store.SQL("coalesce(i.title_key LIKE ?, false)", literal)
	if group == byDescription {
		q.Where("i.title_key NOT LIKE ?", literal)
		pattern, condition = "%X"+literal, query.HasText(literal)
	}
	if s.few {
		return s.among(ctx, q.Where("?", condition), s.passing)
	}
	ids, rare, err := query.WithRareText(ctx, s.tx, pattern, s.projects)
	if err != nil {
		return nil, err
	}
	if rare {
		return s.among(ctx, q, ids)
	}
	newest := store.Select[issue.Issue]().ModelTableExpr("unnest(?::uuid[]) AS part (project_id), LATERAL (?) AS i",
		store.Bind(s.projects), q.Where("i.project_id = part.project_id AND ?", condition))
	return store.All[issue.Issue](ctx, s.tx, store.Tailored(seek.Top(newest, seek.Key, seek.Tie)))
}

// among runs a query on the given issues alone.
func (s *inDatabase) among(ctx context.Context, q *bun.SelectQuery, ids []store.ID) ([]*issue.Issue, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return store.All[issue.Issue](ctx, s.tx, q.ModelTableExpr("(?) AS i", store.ForEach(ids, store.SQL("SELECT * FROM issue WHERE id = owner.id"))))
}
