package query

import (
	"fmt"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
)

// condition compiles one condition of a filter on a field, as its Go type says.
func (c *compiler) condition(at string, f *issue.FieldDef, given any) []store.Query {
	column := "i." + f.Column
	switch given := given.(type) {
	case *issue.IDFilter:
		if f.Grouping == issue.PerLabel {
			return c.labels(at, given)
		}
		return c.reference(at, f, given)
	case *issue.DateFilter:
		return inRange(column, given.Range, given.IsEmpty)
	case *issue.NumberFilter:
		return inRange(column, given.Range, given.IsEmpty)
	case *issue.DateTimeFilter:
		return Compare(column, given)
	case []issue.Priority:
		wanted := store.Unique(given)
		return []store.Query{term{
			Query:   store.SQL(column+" = ANY(?)", store.Map(wanted, func(p issue.Priority) int16 { return int16(p) })),
			counter: facet(f.Grouping).holding(store.Map(wanted, countedAs), false),
		}}
	case []catalog.Category:
		return c.categories(given)
	case *string:
		return c.text(at, given, true)
	case *issue.CustomFieldFilter:
		return c.customField(at, given)
	}
	c.Fail(fmt.Errorf("%s is a %T, for which there is no SQL", at, given))
	return nil
}

// Compare returns the conditions that a filter, which may be nil, puts on a column of times.
func Compare(column string, f *issue.DateTimeFilter) []store.Query {
	return inRange(column, store.Deref(f).Range, store.Deref(f).IsEmpty)
}

func inRange[T any](column string, r issue.Range[T], isEmpty *bool) []store.Query {
	return append(emptiness(isEmpty, store.SQL(column+" IS NOT NULL"), ""), compare(r, column, itself)...)
}

// compare returns a range's comparisons with a column, whose values key spells.
func compare[T any](r issue.Range[T], column string, key func(T) any) (conditions []store.Query) {
	for n, bound := range []*T{r.Eq, r.Lt, r.Lte, r.Gt, r.Gte} {
		if bound != nil {
			conditions = append(conditions, store.SQL(column+" "+[]string{"=", "<", "<=", ">", ">="}[n]+" ?", key(*bound)))
		}
	}
	return conditions
}

func itself[T any](value T) any { return value }

func (c *compiler) categories(wanted []catalog.Category) []store.Query {
	statuses := catalog.Statuses.ReadChecked(c.ctx, c.tx, &c.Check)
	if c.Err != nil {
		return nil
	}
	wanted = store.Unique(wanted)
	matching := store.Filter(statuses.All(), func(s *catalog.Status) bool { return slices.Contains(wanted, s.Category) })
	return onProjectOrStatus(among("i.status_id", store.Map(matching, store.IDOf)))
}
