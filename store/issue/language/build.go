package language

import (
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/user"
)

// build returns the filter of a tree of ids.
func (v *vocabulary) build(n *node) *issue.Filter {
	operands := store.Map(n.children, v.build)
	switch n.kind {
	case allOf:
		return Both(operands...)
	case anyOf:
		return either(operands)
	case not:
		return opposite(operands[0])
	case word:
		return v.buildWord(n.word())
	}
	s := builtIn(n.name)
	if s == nil {
		return v.buildField(n)
	}
	f := &issue.Filter{}
	switch to := s.in(f).(type) {
	case **issue.IDFilter:
		if *to = among(n.values); s.refers == sprints {
			return v.orSprintStates(f, n.values)
		}
	case *[]issue.Priority:
		*to = priorities.read(v, n.values)
	case *[]catalog.Category:
		*to = categories.read(v, n.values)
	case **issue.LinkFilter:
		*to = &issue.LinkFilter{Direction: s.direction(), Issue: store.First(operands)}
		if !slices.ContainsFunc(n.values, func(val value) bool { return val.is(anyLink) }) {
			(*to).Type = among(n.values)
		}
	default:
		return either(store.Map(n.values, func(val value) *issue.Filter { return v.buildValue(s, val) }))
	}
	return f
}

// buildWord returns the condition that a word stands for. Any text may be an issue's key, but only a word its number.
func (v *vocabulary) buildWord(w issue.Word) *issue.Filter {
	switch {
	case v.inComments && w.Text != "":
		return &issue.Filter{Anywhere: &w}
	case !w.Phrase && issue.MayIdentify(w.Text):
		return &issue.Filter{TextOrKey: &w.Text}
	}
	return &issue.Filter{Text: &w.Text}
}

// buildValue returns the filter for one value of a condition that holds no list.
func (v *vocabulary) buildValue(s *spelling, val value) *issue.Filter {
	f := &issue.Filter{}
	switch to := s.in(f).(type) {
	case **issue.NumberFilter:
		*to = &issue.NumberFilter{Range: numbers.read(v, val)}
	case **issue.DateFilter:
		*to = &issue.DateFilter{Range: days.read(v, val)}
	case **issue.DateTimeFilter:
		*to = &issue.DateTimeFilter{Range: instants.read(v, val)}
	default:
		if s.name == "is" {
			return v.state(val)
		}
		return v.emptiness(val, s.name == "no")
	}
	return f
}

func (v *vocabulary) emptiness(val value, isEmpty bool) *issue.Filter {
	if s := builtIn(val); s != nil {
		return s.emptiness(isEmpty)
	}
	if v.field(val) == nil {
		return nothing()
	}
	return &issue.Filter{CustomField: &issue.CustomFieldFilter{FieldID: val.text, IsEmpty: &isEmpty}}
}

// among returns the filter for the ids among some values, and for @me.
func among(values []value) *issue.IDFilter {
	refs := []string{}
	for _, val := range values {
		if isID(val.text) || val.is(user.Me) {
			refs = append(refs, val.text)
		}
	}
	return &issue.IDFilter{In: refs}
}

// orSprintStates widens a filter on sprints by the states among its values.
func (v *vocabulary) orSprintStates(f *issue.Filter, values []value) *issue.Filter {
	named := store.Filter(values, func(val value) bool { return !isID(val.text) && !val.is(deleted) })
	if named == nil {
		return f
	}
	inState := &issue.Filter{SprintState: sprintStates.read(v, named)}
	if len(f.Sprint.In) == 0 {
		return inState
	}
	return either([]*issue.Filter{f, inState})
}
