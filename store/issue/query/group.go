package query

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

// Group is the issues of a list that share a value. Key and Name are nil for those that have none.
type Group struct {
	Key   *string
	Name  *string
	Count int

	// Grouped is shared by the groups that were counted together.
	Grouped *Grouped
	// list is the place of the group's list in its listing. parts are those of that list that hold issues of the group.
	list  int
	parts []valueInPart
}

// Grouped is a listing under one grouping.
type Grouped struct {
	listing *Listing
	by      *grouping
}

// valueInPart is the issues of a part with a value, which is "" for none.
type valueInPart struct {
	part
	value string
}

// counted is a row about a valueInPart. Firsts is how many of its issues have the value as their first.
// Subtracted from all issues, those leave the ones with none.
type counted struct {
	ProjectID, Key store.ID
	Lane, Value    string
	Count, Firsts  int
	Estimate       float64
}

func (c *counted) of(value string) valueInPart {
	return valueInPart{part{c.ProjectID, c.Key, c.Lane}, value}
}

// Groups counts each list's issues by a value, in one statement. Values come in their catalog's order, and no value last.
func (l *Listing) Groups(ctx context.Context, by issue.Grouping, fieldID *string) ([][]*Group, error) {
	g, err := groupingOf(ctx, l.tx, by, fieldID, len(l.scope.lanes))
	if err != nil {
		return nil, err
	}
	lists, err := store.Lists[counted](ctx, l.tx, len(l.scope.lists), l.countBy(g))
	if err != nil {
		return nil, err
	}
	values, err := g.values(ctx, l.tx, store.Unique(store.Map(slices.Concat(lists...), func(c *counted) store.ID { return store.ParseID(c.Value) })))
	grouped, groups := &Grouped{l, g}, make([][]*Group, len(lists))
	for n, list := range lists {
		groups[n] = grouped.arrange(n, list, values)
	}
	return groups, err
}

func (l *Listing) countBy(g *grouping) store.Query {
	const partColumns = "part.project_id, part.key, "
	switch t, rowConditions := l.storedCount(); {
	case t != nil && g.column == "i.status_id":
		return l.scope.inCounts(partColumns+"status_id::text AS value, sum("+t.amount+") AS count", "status_id", t.rows, rowConditions...)
	case t != nil && g.column == "i.project_id":
		return l.scope.inCounts(partColumns+"project_id::text AS value, sum("+t.amount+") AS count", "project_id", t.rows, rowConditions...)
	case t != nil && g.column == "i.parent_id":
		// Only the issues with a parent are read. The stored count of all gives those with none.
		return store.PlanEachTime(store.SQL("SELECT *, count AS firsts FROM (?) AS children UNION ALL ?",
			l.aggregateBy(g, l.all().Where("i.parent_id IS NOT NULL"), "count(*)", "count"),
			l.scope.inCounts(partColumns+"'', '', sum("+t.amount+"), 0", "project_id", t.rows, rowConditions...)))
	case t == everyIssue && g.facet != "":
		return l.scope.inCounts(partColumns+"value, sum(issues) AS count, sum(firsts) AS firsts", "facet, value", g.facet.valueless(g.shown).rows, rowConditions...)
	}
	return l.aggregateBy(g, l.all(), "count(*)", "count")
}

// arrange returns a list's groups in the order of values.
func (g *Grouped) arrange(list int, rows []*counted, values []groupValue) (groups []*Group) {
	counts, parts := make(map[valueInPart]int, len(rows)), map[string][]valueInPart{}
	add := func(v valueInPart, n int) {
		if _, seen := counts[v]; !seen {
			parts[v.value] = append(parts[v.value], v)
		}
		counts[v] += n
	}
	for _, c := range rows {
		add(c.of(c.Value), c.Count)
		add(c.of(""), -c.Firsts)
	}
	collect := func(stored string, key, name *string) {
		for _, v := range parts[stored] {
			if counts[v] <= 0 {
				continue
			}
			if len(groups) == 0 || store.Deref(groups[len(groups)-1].Key) != store.Deref(key) {
				groups = append(groups, &Group{Key: key, Name: name, Grouped: g, list: list})
			}
			last := groups[len(groups)-1]
			last.Count, last.parts = last.Count+counts[v], append(last.parts, v)
		}
	}
	for n := range values {
		collect(values[n].stored, &values[n].key, &values[n].name)
	}
	collect("", nil, nil)
	return groups
}
