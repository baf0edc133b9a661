package language

import (
	"fmt"
	"slices"
	"strings"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
)

// describe returns the tree that means the same as the filter in an input field.
func (v *vocabulary) describe(at string, f *issue.Filter) *node {
	var all []*node
	if f.Text != nil {
		all = append(all, &node{kind: word, name: value{text: *f.Text, quoted: true}})
	}
	if f.TextOrKey != nil {
		all = append(all, &node{kind: word, name: keyword(*f.TextOrKey)})
	}
	for _, s := range spellings {
		all = append(all, v.describeCondition(at+"."+s.field, s, f)...)
	}
	if f.SprintState != nil {
		all = append(all, test(keyword("sprint"), sprintStates.spell(f.SprintState)...))
	}
	all = slices.Concat(all, describeState("blocked", f.IsBlocked), describeState("archived", f.ProjectArchived))
	if f.CustomField != nil {
		all = append(all, v.describeField(at+".customField", f.CustomField)...)
	}
	all = append(all, each(at+".and", f.And, v.describe)...)
	if f.Or != nil {
		all = append(all, join(anyOf, each(at+".or", f.Or, v.describe)))
	}
	if f.Not != nil {
		all = append(all, negate(v.describe(at+".not", f.Not)))
	}
	if f.Query != nil {
		all = append(all, v.parse(at+".query", *f.Query))
	}
	return join(allOf, all)
}

// each returns fn of every item of the list in an input field, and nil for nil.
func each[T, U any](at string, items []T, fn func(at string, item T) U) []U {
	if items == nil {
		return nil
	}
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = fn(fmt.Sprint(at, ".", i), item)
	}
	return mapped
}

func (v *vocabulary) describeCondition(at string, s *spelling, f *issue.Filter) []*node {
	name := value{text: s.name, source: source{at: at}}
	switch given := s.in(f).(type) {
	case **issue.IDFilter:
		return describeIDs(at, name, *given)
	case **issue.NumberFilter:
		return numbers.describe(name, store.Deref(*given).Range, store.Deref(*given).IsEmpty)
	case **issue.DateFilter:
		return days.describe(name, store.Deref(*given).Range, store.Deref(*given).IsEmpty)
	case **issue.DateTimeFilter:
		return instants.describe(name, store.Deref(*given).Range, store.Deref(*given).IsEmpty)
	case *[]issue.Priority:
		if *given != nil {
			return []*node{test(name, priorities.spell(*given)...)}
		}
	case *[]catalog.Category:
		if *given != nil {
			return []*node{test(name, categories.spell(*given)...)}
		}
	case **issue.LinkFilter:
		if *given != nil && s.name == linkField {
			return []*node{v.describeLink(at, *given)}
		}
	}
	return nil
}

func describeIDs(at string, name value, f *issue.IDFilter) []*node {
	all := presence(name, store.Deref(f).IsEmpty)
	if store.Deref(f).In != nil {
		all = append(all, test(name, refValues(at, f.In)...))
	}
	return all
}

func refValues(at string, refs []string) []value {
	return each(at+".in", refs, func(at, ref string) value { return value{text: ref, quoted: true, source: source{at: at}} })
}

// presence returns has or no for a name, where isEmpty is given.
func presence(name value, isEmpty *bool) []*node {
	switch {
	case isEmpty == nil:
		return nil
	case *isEmpty:
		return []*node{test(keyword("no"), name)}
	}
	return []*node{test(keyword("has"), name)}
}

func describeState(state string, holds *bool) []*node {
	switch n := test(keyword("is"), keyword(state)); {
	case holds == nil:
		return nil
	case *holds:
		return []*node{n}
	default:
		return []*node{negate(n)}
	}
}

func (v *vocabulary) describeLink(at string, f *issue.LinkFilter) *node {
	name, types := linkField, []value{keyword(anyLink)}
	if f.Direction != nil {
		name = strings.ToLower(string(*f.Direction))
	}
	if given := store.Deref(f.Type); store.Deref(given.IsEmpty) {
		types = nil // Every link has a type.
	} else if given.In != nil {
		types = refValues(at+".type", given.In)
	}
	n := test(keyword(name), types...)
	if f.Issue != nil && len(types) > 0 {
		n.children = []*node{v.describe(at+".issue", f.Issue)}
	}
	return n
}
