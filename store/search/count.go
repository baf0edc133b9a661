package search

import (
	"context"

	"github.com/docket/docket/store"
)

// count returns the number of matches in all groups. It runs after page.
func (s *inDatabase) count(ctx context.Context) (int, error) {
	if s.words == nil {
		return store.Value[int](ctx, s.tx, store.Tailored(store.SQL("SELECT count(*) FROM (?) AS i", s.matches.IDs())))
	}
	passing, err := s.passing()
	if err != nil {
		return 0, err
	}
	q, in := s.filtered().ColumnExpr("count(*)"), anywhere(s.words, s.matches.Projects())
	if passing.few {
		return store.Value[int](ctx, s.tx, from(q.Where("?", in.holds), store.Bind(passing.ids)))
	}
	return store.Value[int](ctx, s.tx, from(q, store.SQL("ARRAY(SELECT DISTINCT id FROM (?) AS hit)", in.ids(nil))))
}
