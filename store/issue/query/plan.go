package query

import (
	"context"
	"slices"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
)

// drivingCondition is the condition of a filter that has the fewest matches, as far as is known. A statement that wants all
// matches starts from it. The planner cannot be left to choose: it knows nothing of a new project or label.
type drivingCondition struct {
	// place is the condition's place in the filter, or -1.
	place int
	// few is set where its matches are known to be few.
	few bool
	// matches of the scope's size issues pass it. Size is 0 where they were not counted.
	matches, size int
}

func (l *Listing) findDriver(ctx context.Context) (drivingCondition, error) {
	if !l.scope.wide() {
		return drivingCondition{place: -1}, nil
	}
	terms := store.Map(l.filter, termOf)
	if few := slices.IndexFunc(terms, func(t term) bool { return t.few }); few >= 0 {
		return drivingCondition{place: few, few: true}, nil
	}
	best := drivingCondition{place: slices.IndexFunc(terms, func(t term) bool { return t.ids != nil })}
	// Where the order and the conditions are all on the issue's own row, the planner chooses.
	if best.place < 0 && !l.sort.byField || !slices.ContainsFunc(terms, func(t term) bool { return t.counter != nil }) {
		return best, nil
	}

	sums := make([][]int, len(terms)+1)
	for n, t := range append(terms, term{counter: everyIssue}) {
		if t.counter != nil {
			store.QueueValues(l.tx, &sums[n], store.SQL("SELECT coalesce(sum(sum), 0)::bigint FROM (?) AS i",
				l.scope.inCounts("sum("+t.counter.amount+")", "()", t.counter.rows)))
		}
	}
	if err := l.tx.Flush(ctx); err != nil {
		return best, err
	}
	size := sums[len(terms)][0]
	best = drivingCondition{place: -1, matches: size, size: size}
	for n, t := range terms {
		matches := size
		if t.counter != nil {
			matches = sums[n][0]
		} else if t.ids != nil {
			matches = size / 5 // A guess, for a text or a range that is known only not to be rare.
		}
		if matches < best.matches {
			best.place, best.matches = n, matches
		}
	}
	return best, nil
}

// sparse reports whether so few issues pass the filter that sorting them all is quicker than reading
// each part in its order until it has filled a page.
func (l *Listing) sparse(limit int) bool {
	if lanes := l.scope.lanes; lanes != nil {
		return lanes[len(lanes)-1].reading == sorted
	}
	return l.driver.few || l.driver.size > 0 && sortingPays(l.driver.matches, l.driver.size, len(slices.Concat(l.scope.lists...))*limit)
}

// sortingPays reports whether sorting all matches among so many issues is quicker than reading in order until the wanted number is found.
// That passes over size/matches issues for each that it finds. A match that is looked up and sorted costs about four of those.
func sortingPays(matches, size, wanted int) bool { return 4*matches*matches <= wanted*size }

// all starts a query for the issues of all parts that pass the filter.
func (l *Listing) all() *bun.SelectQuery {
	q := l.scope.issues().Where("?", among("i.project_id", l.scope.Projects()))
	if l.scope.column != "" {
		q.Where("?", among("i."+l.scope.column, store.Unique(l.scope.flatten().keys)))
	}
	for _, lane := range l.scope.lanes {
		if lane.join != nil {
			q.Join("LEFT JOIN ?", lane.join)
		}
	}
	for _, condition := range l.scope.laneValues {
		q.Where("?", condition)
	}
	for n, t := range store.Map(l.filter, termOf) {
		switch {
		case n == l.driver.place && t.ids != nil:
			// Without OFFSET, the planner may read the projects instead and search the array for each issue.
			q.ModelTableExpr("(SELECT * FROM issue WHERE id = ANY(?) OFFSET 0) AS i", t.ids)
		case t.joined != nil && l.scope.wide():
			q.Where("?", t.joined)
		default:
			q.Where("?", t)
		}
	}
	return q
}
