package search

import "github.com/uptrace/bun"

// toTitles limits q to the issues with the words in their title, and returns its candidates.
func (s *inDatabase) toTitles(q *bun.SelectQuery) (candidates, error) {
	if s.words == nil {
		return s.passing()
	}
	// Several words seldom fill a page with titles, so one look-up serves both groups.
	if len(s.words) > 1 {
		if c, err := s.anywhere.rare(); c.few || err != nil {
			q.Where("?", s.title.holds)
			return c, err
		}
	}
	return s.to(q, s.title)
}

// toRest is toTitles for the other matches.
func (s *inDatabase) toRest(q *bun.SelectQuery) (candidates, error) {
	if s.words == nil {
		return candidates{few: true}, nil
	}
	return s.to(q.Where("NOT ?", s.title.holds), s.anywhere)
}

// to returns the issues with the words in a place, where they are rare. Otherwise it has q check each issue
// for them, and returns those that pass the filter.
func (s *inDatabase) to(q *bun.SelectQuery, in *place) (candidates, error) {
	if c, err := in.rare(); c.few || err != nil {
		return c, err
	}
	// The planner would take a bare condition for rare, and sort all matches.
	q.Where("coalesce(?, false)", in.holds)
	return s.passing()
}
