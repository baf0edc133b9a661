package issue

import (
	"context"

	"github.com/docket/docket/store"
)

// tally is a number of issues, as a sum over some rows i of issue_count.
type tally struct {
	rows   store.Query
	amount string
	// loose is set where an issue may be counted more than once.
	loose bool
}

var everyIssue = &tally{rows: store.SQL("i.facet = '' AND i.value = ''"), amount: "issues"}

// holding counts the issues with any of the values, which are spelled as issue_count has them.
// With several set, one issue can hold more than one. The empty grouping answers no tally.
func (g Grouping) holding(values []string, several bool) *tally {
	if g == "" {
		return nil
	}
	return &tally{store.SQL("i.facet = ? AND i.value = ANY(?)", string(g), values), "issues", several && len(values) > 1}
}

// emptiness counts the issues that hold no value, or those that hold any.
func (g Grouping) emptiness(empty bool) *tally {
	switch {
	case g == "":
		return nil
	case empty:
		return &tally{rows: store.SQL("i.facet = ANY(?)", []string{"", string(g)}), amount: "CASE facet WHEN '' THEN issues ELSE -firsts END"}
	default:
		return &tally{rows: store.SQL("i.facet = ?", string(g)), amount: "firsts"}
	}
}

// tallied answers the tally that counts the listing's issues, and the conditions on project and status that
// go with it. The tally is nil where the issues have to be read.
func (l *Listing) tallied() (*tally, []store.Query) {
	var tallies []*tally
	var placed []store.Query
	if l.scope.column == "sprint_id" {
		tallies = append(tallies, &tally{rows: store.SQL("i.facet = 'SPRINT' AND i.value = part.key::text"), amount: "issues"})
	} else if !l.scope.wide() {
		return nil, nil
	}
	for _, condition := range l.filter {
		switch t := termOf(condition); {
		case t.placing:
			placed = append(placed, condition)
		case t.tally == nil || t.tally.loose || len(tallies) > 0:
			return nil, nil
		default:
			tallies = append(tallies, t.tally)
		}
	}
	return append(tallies, everyIssue)[0], placed
}

// allStatuses is the status under which issue_count has the sums over all of them.
const allStatuses = "'00000000-0000-0000-0000-000000000000'"

// inCounts selects sums over some rows of issue_count that meet the placing conditions, part by part.
func (s Scope) inCounts(columns, groupBy string, rows store.Query, placed ...store.Query) store.Query {
	status := "= " + allStatuses
	if s.column == "status_id" {
		status = "= part.key"
	} else if groupBy == "status_id" || len(placed) > 0 {
		status = "<> " + allStatuses
	}
	return s.eachPart(store.SQL("SELECT "+columns+" FROM issue_count AS i WHERE i.project_id = part.project_id AND i.status_id "+status+
		" AND ? AND ? GROUP BY "+groupBy, rows, join(placed, "AND")))
}

func (l *Listing) counts(ctx context.Context) ([]int, error) {
	var q store.Query
	switch t, placed := l.tallied(); {
	case t != nil:
		q = l.scope.inCounts("coalesce(sum("+t.amount+"), 0) AS count", "()", t.rows, placed...)
	case l.scope.wide():
		q = l.scope.countIn(l.all(), "count")
	default:
		q = l.planned(l.scope.eachPart(l.matching().ColumnExpr("count(*)")))
	}
	return store.Counts(ctx, l.tx, len(l.scope.lists), q)
}
