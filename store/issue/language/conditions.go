package language

import (
	"reflect"
	"strings"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

// spelling is a name that may stand before a colon.
type spelling struct {
	name string
	// field is the condition of IssueFilter that it spells, and works as a name too. Its Go type says how values are read.
	field string
	// refers is what the values name, for a list of ids.
	refers *referent

	index []int
}

const linkField = "link"

// spellings is the table of names. A filter is printed in this order.
var spellings = bindSpellings([]*spelling{
	{name: "id", field: "id", refers: issues},
	{name: "space", field: "space", refers: spaces},
	{name: "project", field: "project", refers: projects},
	{name: "type", field: "type", refers: issueTypes},
	{name: "status", field: "status", refers: statuses},
	{name: "category", field: "statusCategory"},
	{name: "priority", field: "priority"},
	{name: "assignee", field: "assignee", refers: people},
	{name: "reporter", field: "reporter", refers: people},
	{name: "label", field: "label", refers: labels},
	{name: "parent", field: "parent", refers: issues},
	{name: "ancestor", field: "ancestor", refers: issues},
	{name: "sprint", field: "sprint", refers: sprints},
	{name: "estimate", field: "estimate"},
	{name: "start", field: "startDate"},
	{name: "due", field: "dueDate"},
	{name: "created", field: "createdAt"},
	{name: "updated", field: "updatedAt"},
	{name: "started", field: "startedAt"},
	{name: "completed", field: "completedAt"},
	{name: "link", field: linkField, refers: linkTypes},
	{name: "outward", field: linkField, refers: linkTypes},
	{name: "inward", field: linkField, refers: linkTypes},
	{name: "is"},
	{name: "has"},
	{name: "no"},
})

func bindSpellings(all []*spelling) []*spelling {
	for _, s := range all {
		found, _ := reflect.TypeFor[issue.Filter]().FieldByNameFunc(func(name string) bool { return strings.EqualFold(name, s.field) })
		s.index = found.Index
	}
	return all
}

// builtIn returns the spelling of a name in any letter case, or nil. A quoted name is that of a custom field.
func builtIn(name value) *spelling {
	for _, s := range spellings {
		if !name.quoted && name.text != "" && (strings.EqualFold(name.text, s.name) || strings.EqualFold(name.text, s.field)) {
			return s
		}
	}
	return nil
}

// in returns a pointer to the condition in a filter, or nil for is, has and no.
func (s *spelling) in(f *issue.Filter) any {
	if s.index == nil {
		return nil
	}
	return reflect.ValueOf(f).Elem().FieldByIndex(s.index).Addr().Interface()
}

// emptiness returns the filter that the condition's field is empty or that it is not. It is nil where has and no do not apply.
func (s *spelling) emptiness(isEmpty bool) *issue.Filter {
	f := &issue.Filter{}
	switch to := s.in(f).(type) {
	case **issue.IDFilter:
		*to = &issue.IDFilter{IsEmpty: &isEmpty}
	case **issue.NumberFilter:
		*to = &issue.NumberFilter{IsEmpty: &isEmpty}
	case **issue.DateFilter:
		*to = &issue.DateFilter{IsEmpty: &isEmpty}
	case **issue.DateTimeFilter:
		*to = &issue.DateTimeFilter{IsEmpty: &isEmpty}
	case *[]issue.Priority:
		*to = store.Filter(priorities.values, func(p issue.Priority) bool { return (p == issue.NoPriority) == isEmpty })
	case **issue.LinkFilter:
		if *to = (&issue.LinkFilter{Direction: s.direction()}); isEmpty {
			return opposite(f)
		}
	default:
		return nil
	}
	return f
}

// direction returns the direction of the links that the name stands for, or nil for both.
func (s *spelling) direction() *issue.LinkDirection {
	if s.name == linkField {
		return nil
	}
	return new(issue.LinkDirection(strings.ToUpper(s.name)))
}
