package search

import (
	"context"

	"github.com/docket/docket/store"
)

// count returns the number of matches in all groups. It runs after page.
func (s *inDatabase) count(ctx context.Context) (int, error) {
	if s.words == nil {
		return store.Value[int](ctx, s.tx, store.PlanEachTime(store.SQL("SELECT count(*) FROM (?) AS i", s.matches.IDs())))
	}
	q := s.filtered().ColumnExpr("count(*)")
	c, err := s.to(q, s.anywhere)
	if err != nil {
		return 0, err
	}
	if c.few {
		return store.Value[int](ctx, s.tx, from(q, store.Bind(c.ids)))
	}
	// The indexes find all matches sooner than q would.
	all := store.SQL("ARRAY(SELECT DISTINCT id FROM (?) AS hit)", s.anywhere.ids(nil))
	return store.Value[int](ctx, s.tx, from(s.filtered().ColumnExpr("count(*)"), all))
}
