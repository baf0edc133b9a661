package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/docket/docket/store"
)

// A lane is a group as a list of its own. Its parts are those of the group's list, each with the group's value added to
// part.lane. A group within a lane adds another, so the text holds a value for each of Scope.lanes, with a comma after each.
type lane struct {
	*grouping
	// reading is how the lanes of one listing are read.
	reading laneReading
}

type laneReading int

const (
	// sorted lanes are so short that all their issues are found at once and sorted.
	sorted laneReading = iota
	// merged lanes are read part by part in the list's order. They have a value, and mergedEmpty ones have none.
	merged
	mergedEmpty
	laneReadings
)

// Lane is the place of a group's issues in a listing.
type Lane struct {
	Listing *Listing
	List    int
}

// Lanes returns a list for each of its groups. They share at most three listings, however many they are.
func (g *Grouped) Lanes(ctx context.Context, groups []*Group, args store.PageArgs) ([]Lane, error) {
	size, _, err := args.Size()
	if err != nil {
		return nil, err
	}
	all, listSizes := 0, map[int]int{}
	for _, group := range groups {
		all, listSizes[group.list] = all+group.Count, listSizes[group.list]+group.Count
	}
	var places [laneReadings][]int
	for n, group := range groups {
		reading := merged
		switch {
		case all <= rareMatches || g.listing.driver.few:
			reading = sorted
		case group.Key == nil:
			reading = mergedEmpty
		case !g.by.indexed && sortingPays(group.Count, listSizes[group.list], len(group.parts)*size):
			reading = sorted
		}
		places[reading] = append(places[reading], n)
	}

	lanes := make([]Lane, len(groups))
	for reading, places := range places {
		if places == nil {
			continue
		}
		l := g.listOf(store.Map(places, func(n int) *Group { return groups[n] }), laneReading(reading), len(places) < len(groups))
		if err := l.open(ctx, args); err != nil {
			return nil, err
		}
		for list, n := range places {
			lanes[n] = Lane{l, list}
		}
	}
	return lanes, nil
}

// listOf returns a listing with a list for each group. With someOnly set, its filter leaves out the issues of other groups.
func (g *Grouped) listOf(groups []*Group, reading laneReading, someOnly bool) *Listing {
	from := g.listing
	l := &Listing{tx: from.tx, scope: from.scope, filter: from.filter, sort: from.sort, driver: from.driver}
	var values []string
	l.scope.lists = store.Map(groups, func(group *Group) []part {
		return store.Map(group.parts, func(v valueInPart) part {
			values = append(values, v.value)
			return part{v.project, v.key, v.lane + v.value + ","}
		})
	})
	l.scope.lanes = append(slices.Clone(from.scope.lanes), lane{g.by, reading})
	if someOnly && reading != mergedEmpty {
		l.scope.laneValues = append(slices.Clone(from.scope.laneValues), store.SQL(g.by.column+" = ANY(?::text[]::"+g.by.sqlType+"[])", store.Unique(values)))
	}
	l.Counts = func(context.Context) ([]int, error) {
		return store.Map(groups, func(group *Group) int { return group.Count }), nil
	}
	return l
}

// holds returns the condition that the issue i has a part's value in the lane at a depth.
func (l lane) holds(depth int) store.Query {
	value := fmt.Sprintf("nullif(split_part(part.lane, ',', %d), '')::%s", depth+1, l.sqlType)
	has, lacks := store.SQL(l.column+" = "+value), store.SQL(l.column+" IS NULL")
	if l.held != nil {
		has, lacks = store.SQL("EXISTS (? AND ? OFFSET 0)", l.held, has), store.SQL("NOT EXISTS (? OFFSET 0)", l.held)
	}
	switch l.reading {
	case merged:
		return has
	case mergedEmpty:
		return lacks
	default:
		return store.SQL("CASE WHEN "+value+" IS NULL THEN ? ELSE ? END", lacks, has)
	}
}

// laneOf spells the values of the issue i as part.lane does, in a query that has the lanes' joins.
func (s Scope) laneOf() string {
	text := "''"
	for _, l := range s.lanes {
		text += " || coalesce(" + l.column + "::text, '') || ','"
	}
	return text
}
