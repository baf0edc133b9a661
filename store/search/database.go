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

// The groups of results, in their order. Each is newest first.
const (
	byKey = iota
	byTitle
	elsewhere
)

// inDatabase is one search of titles, descriptions and comments.
type inDatabase struct {
	terms
	tx *store.Tx

	matches         *query.Matches
	title, anywhere *place
	// named holds the issues whose key or number is a word.
	named []store.ID
	// groups holds the group of each issue that has been read.
	groups map[store.ID]int
	// passing returns the issues that pass the filter, where they are few.
	passing func() (candidates, error)
}

func (s *inDatabase) order() store.Order[*issue.Issue] {
	newest := store.By[time.Time]("i.created_at", "i.id")
	return store.Order[*issue.Issue]{
		Name: string(FromDatabase), Descending: true, Segments: []store.Segment{byKey: newest, byTitle: newest, elsewhere: newest},
		Position: func(i *issue.Issue) store.Position {
			return store.Position{Segment: s.groups[i.ID], Key: i.CreatedAt, Tie: i.ID}
		},
	}
}

func (s *inDatabase) page(ctx context.Context, window *store.Window[*issue.Issue]) (none store.Page[*issue.Issue], err error) {
	scope, err := query.Current(ctx, s.tx, s.words.Keys()...)
	if err != nil {
		return none, err
	}
	if s.matches, err = query.Match(ctx, s.tx, scope, "filter", s.filter()); err != nil {
		return none, err
	}
	s.passing = sync.OnceValues(func() (c candidates, err error) {
		c.ids, c.few, err = s.matches.Few(ctx)
		return c, err
	})
	projects := s.matches.Projects()
	s.title, s.anywhere = inTitle(s.words, projects).in(ctx, s.tx), anywhere(s.words, projects).in(ctx, s.tx)
	if named := s.words.Named(projects); named != nil {
		if s.named, err = store.Values[store.ID](ctx, s.tx, named); err != nil {
			return none, err
		}
	}

	// The window reads the groups in turn, from that of its cursor, until the page is full.
	group := store.Deref(window.After).Segment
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
	q := seek.Apply(s.filtered())
	if group == byKey {
		return s.among(ctx, q, store.Unique(s.named))
	}
	if s.named != nil {
		q.Where("i.id <> ALL(?)", store.Bind(s.named))
	}
	narrow := s.toTitles
	if group == elsewhere {
		narrow = s.toRest
	}
	c, err := narrow(q)
	if err != nil {
		return nil, err
	}
	if c.few {
		return s.among(ctx, q, c.ids)
	}
	newest := store.Select[issue.Issue]().ModelTableExpr("unnest(?::uuid[]) AS part (project_id), LATERAL (?) AS i",
		store.Bind(s.matches.Projects()), q.Where("i.project_id = part.project_id"))
	return store.All[issue.Issue](ctx, s.tx, store.PlanEachTime(seek.Top(newest, seek.Key, seek.Tie)))
}

func (s *inDatabase) filtered() *bun.SelectQuery {
	return store.Select[issue.Issue]().Where("?", s.matches.Condition())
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
