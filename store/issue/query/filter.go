package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/language"
)

// Limits on a filter.
const (
	maxFilterDepth = 10
	maxFilterParts = 200
	MaxFilterList  = 1000
	maxFilterText  = 1000
)

// compiler turns a filter into a condition on the issue i.
type compiler struct {
	store.Check
	ctx context.Context
	tx  *store.Tx
	// projects is where a text or a value is looked up in its index. With nil, each issue's own is read.
	projects []store.ID
	// wide is set where the list may hold any number of issues, and farEnd for the filter on the other end of a link.
	wide, farEnd bool
	asked        askedFor
	parts        int
	// negations counts the nots around the filter that is being compiled.
	negations int
}

// Condition returns a filter as a condition on the issue i, for a statement about a few issues, or nil where it has none.
func Condition(ctx context.Context, tx *store.Tx, filter *issue.Filter) (store.Query, error) {
	if filter == nil {
		return nil, nil
	}
	filter, err := language.Expand(ctx, tx, "filter", filter)
	if err != nil {
		return nil, err
	}
	c := &compiler{ctx: ctx, tx: tx}
	if conditions := c.filter("filter", filter, 1); len(conditions) > 0 {
		return join(conditions, "AND"), c.Err
	}
	return nil, c.Err
}

// narrow takes what it can of a filter into the scope, and returns the rest as conditions that all have to hold.
func narrow(ctx context.Context, tx *store.Tx, scope Scope, at string, filter *issue.Filter) (Scope, []store.Query, error) {
	if filter == nil && !scope.current {
		return scope, nil, nil
	}
	filter, err := language.Expand(ctx, tx, at, cmp.Or(filter, &issue.Filter{}))
	if err != nil {
		return scope, nil, err
	}
	c := &compiler{ctx: ctx, tx: tx, wide: scope.wide()}
	c.asked = askedFor{projects: slices.Clone(store.Deref(filter.Project).In), issues: slices.Clone(scope.keys)}
	if filter.Project != nil && filter.Project.In != nil && filter.Project.IsEmpty == nil {
		projects := c.resolve(at+".project", filter.Project, c.projectIDs)
		scope = scope.only(func(id store.ID) bool { return slices.Contains(projects, id) })
		filter = new(*filter)
		filter.Project = nil
	}
	if scope.column != "parent_id" {
		c.projects = scope.Projects()
	}
	conditions := c.filter(at, filter, 1)
	for _, t := range store.Map(conditions, termOf) {
		scope = scope.only(func(id store.ID) bool { return t.within == nil || slices.Contains(t.within, id) })
	}
	if scope.current {
		scope, conditions = c.hideArchives(scope, conditions)
	}
	return scope, conditions, c.Err
}

// Passes returns whether each issue passes a filter.
func Passes(ctx context.Context, tx *store.Tx, ids []store.ID, filter *issue.Filter) ([]bool, error) {
	condition, err := Condition(ctx, tx, filter)
	if err != nil || condition == nil {
		return slices.Repeat([]bool{true}, len(ids)), err
	}
	counts, err := store.Counts(ctx, tx, len(ids), store.ForEach(ids,
		store.SQL("SELECT 1 AS count FROM stored_issue AS i WHERE i.id = owner.id AND ?", condition)))
	return store.Map(counts, func(n int) bool { return n > 0 }), err
}

// filter returns a filter as conditions that all have to hold.
func (c *compiler) filter(at string, f *issue.Filter, depth int) []store.Query {
	return c.together(c.conjuncts(at, f, depth))
}

func (c *compiler) conjuncts(at string, f *issue.Filter, depth int) (all []store.Query) {
	if c.parts++; depth > maxFilterDepth || c.parts > maxFilterParts {
		c.Fail(fault.New(fault.LimitExceeded, "A filter may nest %d deep and have %d parts.", maxFilterDepth, maxFilterParts).At("filter"))
	}
	if c.Err != nil {
		return nil
	}
	c.asked.add(f, c.negations > 0)
	for n, inner := range f.And {
		all = append(all, c.conjuncts(fmt.Sprintf("%s.and.%d", at, n), inner, depth+1)...)
	}
	if f.Or != nil {
		var options []store.Query
		for n, inner := range f.Or {
			options = append(options, join(c.filter(fmt.Sprintf("%s.or.%d", at, n), inner, depth+1), "AND"))
		}
		all = append(all, join(options, "OR"))
	}
	if f.Not != nil {
		c.negations++
		// NOT would leave out the issues for which the inner condition is NULL.
		all = append(all, store.SQL("(? IS NOT TRUE)", join(c.filter(at+".not", f.Not, depth+1), "AND")))
		c.negations--
	}
	for _, field := range issue.Fields {
		for _, name := range field.Filters {
			if given := f.Condition(name); given != nil {
				all = append(all, c.condition(at+"."+name, field, given)...)
			}
		}
	}
	return slices.Concat(all, c.relations(at, f, depth), c.text(at+".text", f.TextOrKey, false), anywhere(f.Anywhere))
}
