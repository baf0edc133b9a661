package search

import (
	"context"
	"sync"
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/query"
)

// inDatabase is one search of titles, descriptions and comments.
type inDatabase struct {
	terms
	tx *store.Tx

	matches *query.Matches
	// named holds the issues whose key or number is a word.
	named []store.ID
	// groups holds the group of each issue that has been read.
	groups map[store.ID]int
	// passing returns the issues that pass the filter, where they are few.
	passing func() (candidates, error)
}

// candidates are the only issues that a statement has to read, if they are few.
type candidates struct {
	ids []store.ID
	few bool
}

func (s *inDatabase) order() store.Order[*issue.Issue] {
	newest := store.By[time.Time]("i.created_at", "i.id")
	return store.Order[*issue.Issue]{
		Name: string(FromDatabase), Descending: true, Stretches: []store.Stretch{byKey: newest, byTitle: newest, elsewhere: newest},
		Position: func(i *issue.Issue) store.Position {
			return store.Position{Stretch: s.groups[i.ID], Key: i.CreatedAt, Tie: i.ID}
		},
	}
}

func (s *inDatabase) page(ctx context.Context, window *store.Window[*issue.Issue]) (none store.Page[*issue.Issue], err error) {
	if s.matches, err = query.Match(ctx, s.tx, "filter", s.filter); err != nil {
		return none, err
	}
	s.passing = sync.OnceValues(func() (c candidates, err error) {
		c.ids, c.few, err = s.matches.Few(ctx)
		return c, err
	})
	if named := s.words.Named(s.matches.Projects()); named != nil {
		if s.named, err = store.Values[store.ID](ctx, s.tx, named); err != nil {
			return none, err
		}
	}

	// The window reads the groups in turn, from that of its cursor, until the page is full.
	group := store.Deref(window.After).Stretch
	s.groups = map[store.ID]int{}
	pages, err := window.Load(1, func(seek store.Seek) ([][]*issue.Issue, error) {
		found, err := s.read(ctx, group, seek)
		for _, i := range found {
			s.groups[i.ID] = group
		}
		group++
		return [][]*issue.Issue{found}, err
	})
	return store.First(pages), err
}

func (s *inDatabase) read(ctx context.Context, group int, seek store.Seek) ([]*issue.Issue, error) {
	q, projects := seek.Apply(s.filtered()), s.matches.Projects()
	in := inTitle(s.words, projects)
	switch {
	case group == byKey:
		return s.among(ctx, q, store.Unique(s.named))
	case group == elsewhere && s.words == nil: // Every title holds all of no words.
		return nil, nil
	case group == elsewhere:
		q.Where("NOT ?", in.holds)
		in = anywhere(s.words, projects)
	}
	if s.named != nil {
		q.Where("i.id <> ALL(?)", store.Bind(s.named))
	}
	c, err := s.narrow(ctx, q, in)
	if err != nil {
		return nil, err
	}
	if c.few {
		return s.among(ctx, q, c.ids)
	}
	newest := store.Select[issue.Issue]().ModelTableExpr("unnest(?::uuid[]) AS part (project_id), LATERAL (?) AS i",
		store.Bind(projects), q.Where("i.project_id = part.project_id"))
	return store.All[issue.Issue](ctx, s.tx, store.Tailored(seek.Top(newest, seek.Key, seek.Tie)))
}

func (s *inDatabase) filtered() *bun.SelectQuery {
	return store.Select[issue.Issue]().Where("?", s.matches.Condition())
}

// narrow returns the issues with the words in a place, where they are rare. Otherwise it has q check each issue
// for them, and returns those that pass the filter.
func (s *inDatabase) narrow(ctx context.Context, q *bun.SelectQuery, in place) (c candidates, err error) {
	if s.words != nil {
		if c.ids, c.few, err = query.Rare(ctx, s.tx, in.ids); c.few || err != nil {
			return c, err
		}
		// The planner would take a bare condition for rare, and sort all matches.
		q.Where("coalesce(?, false)", in.holds)
	}
	return s.passing()
}

// among runs a query on the given issues alone.
func (s *inDatabase) among(ctx context.Context, q *bun.SelectQuery, ids []store.ID) ([]*issue.Issue, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return store.All[issue.Issue](ctx, s.tx, from(q, store.Bind(ids)))
}

// from has a query read the issues in an array of distinct ids. OFFSET keeps the planner from making a join of it.
func from(q *bun.SelectQuery, ids store.Query) *bun.SelectQuery {
	return q.ModelTableExpr("unnest(?::uuid[]) AS found (id), LATERAL (SELECT * FROM issue WHERE id = found.id OFFSET 0) AS i", ids)
}
