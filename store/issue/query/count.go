package query

import (
	"context"
	"slices"
	"strconv"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

// counter is a number of issues, as a sum over some rows i of issue_count.
type counter struct {
	rows   store.Query
	amount string
	// overcounts is set where an issue may be counted more than once.
	overcounts bool
}

// facet is what issue_count counts by: a Grouping, the id of a custom field, or a column that may be null.
// It is empty for what is not counted.
type facet string

// countedAs returns a priority as issue_count spells it.
func countedAs(p issue.Priority) string { return strconv.Itoa(int(p)) }

var everyIssue = &counter{rows: store.SQL("i.facet = '' AND i.value = ''"), amount: "issues"}

// holding counts the issues with any of the values, which are spelled as issue_count has them.
// With several set, one issue can hold more than one. The empty facet has no counter.
func (g facet) holding(values []string, several bool) *counter {
	if g == "" {
		return nil
	}
	return &counter{store.SQL("i.facet = ? AND i.value = ANY(?)", string(g), values), "issues", several && len(values) > 1}
}

// emptiness counts the issues that hold no value, or those that hold any.
func (g facet) emptiness(empty bool) *counter {
	switch {
	case g == "":
		return nil
	case empty:
		return &counter{rows: store.SQL("i.facet = ANY(?)", []string{"", string(g)}), amount: "CASE facet WHEN '' THEN issues ELSE -firsts END"}
	default:
		return &counter{rows: store.SQL("i.facet = ?", string(g)), amount: "firsts"}
	}
}

// valueless is emptiness(true) for a value that issues show only where a condition on their project holds. That may be nil.
func (g facet) valueless(shown store.Query) *counter {
	c := g.emptiness(true)
	if shown != nil {
		c.rows = store.SQL("? AND (facet = '' OR ?)", c.rows, shown)
	}
	return c
}

// inProject returns the condition that the counter has any issue in a part's project. PostgreSQL tests it once for each part.
func (c *counter) inProject() store.Query {
	return store.SQL("(SELECT sum("+c.amount+") FROM issue_count AS i WHERE i.project_id = part.project_id AND i.status_id = "+allStatuses+" AND ?) > 0", c.rows)
}

// storedCount returns the counter that counts the listing's issues, and the conditions on project and status that
// go with it. The counter is nil where the issues have to be read.
func (l *Listing) storedCount() (*counter, []store.Query) {
	var counters []*counter
	var rowConditions []store.Query
	switch {
	case l.scope.lanes != nil:
		return nil, nil
	case l.scope.column == "sprint_id":
		counters = append(counters, &counter{rows: store.SQL("i.facet = 'SPRINT' AND i.value = part.key::text"), amount: "issues"})
	case !l.scope.wide():
		return nil, nil
	}
	for _, condition := range l.filter {
		switch t := termOf(condition); {
		case t.onProjectOrStatus:
			rowConditions = append(rowConditions, condition)
		case t.counter == nil || t.counter.overcounts || len(counters) > 0:
			return nil, nil
		default:
			counters = append(counters, t.counter)
		}
	}
	return append(counters, everyIssue)[0], rowConditions
}

// allStatuses is the status under which issue_count has the sums over all of them.
const allStatuses = "'00000000-0000-0000-0000-000000000000'"

// inCounts selects sums over some rows of issue_count that meet conditions on project and status, part by part.
func (s Scope) inCounts(columns, groupBy string, rows store.Query, rowConditions ...store.Query) store.Query {
	status := "= " + allStatuses
	if s.column == "status_id" {
		status = "= part.key"
	} else if groupBy == "status_id" || len(rowConditions) > 0 {
		status = "<> " + allStatuses
	}
	return s.eachPart(store.SQL("SELECT "+columns+" FROM issue_count AS i WHERE i.project_id = part.project_id AND i.status_id "+status+
		" AND ? AND ? GROUP BY "+groupBy, rows, join(rowConditions, "AND")))
}

func (l *Listing) counts(ctx context.Context) ([]int, error) {
	var q store.Query
	switch t, rowConditions := l.storedCount(); {
	case t != nil:
		q = l.scope.inCounts("coalesce(sum("+t.amount+"), 0) AS count", "()", t.rows, rowConditions...)
	case l.scope.wide():
		if all, exceptions := l.splitExceptions(); all != nil {
			return countDifference(ctx, all, exceptions)
		}
		q = l.scope.aggregate(l.all(), "count(*)", "amount AS count")
	default:
		q = l.planned(l.scope.eachPart(l.matching().ColumnExpr("count(*)")))
	}
	return store.Counts(ctx, l.tx, len(l.scope.lists), q)
}

// splitExceptions takes a condition that most issues meet out of the filter, where issue_count can count the rest.
// It returns the listing without that condition and the listing of the issues that fail it, or nil.
func (l *Listing) splitExceptions() (all, exceptions *Listing) {
	place := slices.IndexFunc(l.filter, func(condition store.Query) bool { return termOf(condition).except != nil })
	if place < 0 {
		return nil, nil
	}
	all, exceptions = new(*l), new(*l)
	all.filter = slices.Delete(slices.Clone(l.filter), place, place+1)
	if t, _ := all.storedCount(); t == nil {
		return nil, nil
	}
	exceptions.filter = append([]store.Query{term{ids: termOf(l.filter[place]).except}}, all.filter...)
	exceptions.driver.place = 0
	return all, exceptions
}

func countDifference(ctx context.Context, all, exceptions *Listing) ([]int, error) {
	counts, err := all.counts(ctx)
	if err != nil {
		return nil, err
	}
	less, err := exceptions.counts(ctx)
	for n := range less {
		counts[n] -= less[n]
	}
	return counts, err
}
