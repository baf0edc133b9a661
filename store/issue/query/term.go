package query

import (
	"fmt"
	"strings"

	"github.com/docket/docket/store"
)

// A term is a condition on the issue i, with what a listing needs to choose the quickest statement.
// That counts only at the top of a filter: beneath OR and NOT it is a condition like any other.
type term struct {
	store.Query
	// joined is the same condition as a join, for a statement that wants all matches.
	joined store.Query
	// ids is an array of all matches in the scope's projects, and few is set where it is known to be short.
	ids store.Query
	few bool
	// except is an array of all issues in the scope's projects that do not match.
	except store.Query
	// within, unless it is nil, holds the only projects that have matches.
	within []store.ID
	// counter counts the matches.
	counter *counter
	// onProjectOrStatus is set for a condition on project and status alone, which issue_count has too.
	onProjectOrStatus bool
}

func termOf(condition store.Query) term {
	if t, ok := condition.(term); ok {
		return t
	}
	return term{Query: condition}
}

func onProjectOrStatus(conditions ...store.Query) []store.Query {
	return store.Map(conditions, func(q store.Query) store.Query { return term{Query: q, onProjectOrStatus: true} })
}

// indexedIn returns the term that a table has a row for the issue that meets a condition.
// IS TRUE keeps the planner from making a join of it, which it would run again for each part of a list.
func (c *compiler) indexedIn(table string, condition store.Query, count *counter) term {
	return term{
		Query:   store.SQL("EXISTS (SELECT FROM "+table+" WHERE issue_id = i.id AND ?) IS TRUE", condition),
		ids:     store.SQL("ARRAY(SELECT issue_id FROM "+table+" WHERE ? AND project_id = ANY(?))", condition, c.projects),
		counter: count,
	}
}

// rareMatches is how many matches are worth fetching from an index. More fill a page sooner when the list is read in its own order.
const rareMatches = 2000

// listed returns the term that the issue is one of a few.
func listed(ids []store.ID) term {
	return term{Query: store.SQL("i.id = ANY(?)", ids), ids: store.Bind(ids), few: true}
}

// join returns conditions as one. None is true for AND and false for OR.
func join(conditions []store.Query, operator string) store.Query {
	if len(conditions) == 0 {
		return store.SQL(fmt.Sprint(operator == "AND"))
	}
	return store.SQL("(?"+strings.Repeat(" "+operator+" ?", len(conditions)-1)+")", store.Map(conditions, itself)...)
}

// among compares with one id plainly, since only then does an index give its rows in order.
func among(column string, ids []store.ID) store.Query {
	if len(ids) == 1 {
		return store.SQL(column+" = ?", ids[0])
	}
	return store.SQL(column+" = ANY(?)", ids)
}

// emptiness returns the condition that isEmpty asks for, given the one that holds where there is a value.
func emptiness(isEmpty *bool, hasValue store.Query, counted facet) []store.Query {
	if isEmpty == nil {
		return nil
	}
	if *isEmpty {
		hasValue = store.SQL("NOT (?)", hasValue)
	}
	return []store.Query{term{Query: hasValue, counter: counted.emptiness(*isEmpty)}}
}
