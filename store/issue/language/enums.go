package language

import (
	"maps"
	"slices"
	"strings"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/sprint"
)

// enum is a fixed list of values in ascending order, which a query spells in any letter case.
type enum[T comparable] struct {
	noun   string
	values []T
	name   func(T) string
}

func asString[T ~string](value T) string { return string(value) }

var (
	priorities   = enum[issue.Priority]{"priority", []issue.Priority{issue.NoPriority, issue.Low, issue.Medium, issue.High, issue.Urgent}, issue.Priority.Name}
	categories   = enum[catalog.Category]{"category", catalog.Categories, asString[catalog.Category]}
	sprintStates = enum[sprint.State]{"sprint", []sprint.State{sprint.Planned, sprint.Active, sprint.Completed}, asString[sprint.State]}
)

func (e enum[T]) names(values []T) []string {
	return store.Map(values, func(value T) string { return strings.ToLower(e.name(value)) })
}

func (e enum[T]) spell(values []T) []value { return store.Map(e.names(values), keyword) }

// read returns the members that any of the values stands for.
func (e enum[T]) read(v *vocabulary, values []value) []T {
	chosen, names := []T{}, e.names(e.values)
	for _, val := range values {
		i := slices.Index(names, strings.ToLower(val.text))
		switch {
		case i < 0:
			v.unknown(val, e.noun, names)
			continue
		case strings.HasPrefix(val.comparison, "<"):
			chosen = append(chosen, e.values[:i]...)
		case strings.HasPrefix(val.comparison, ">"):
			chosen = append(chosen, e.values[i+1:]...)
		}
		if val.comparison != "<" && val.comparison != ">" {
			chosen = append(chosen, e.values[i])
		}
	}
	// It is never nil, which would be no condition.
	return slices.DeleteFunc(slices.Clone(e.values), func(value T) bool { return !slices.Contains(chosen, value) })
}

// states are the values of is.
var states = map[string]issue.Filter{
	"any":      {},
	"open":     {StatusCategory: store.Filter(catalog.Categories, func(c catalog.Category) bool { return !c.Finished() })},
	"closed":   {StatusCategory: store.Filter(catalog.Categories, catalog.Category.Finished)},
	"blocked":  {IsBlocked: new(true)},
	"archived": {ProjectArchived: new(true)},
}

func (v *vocabulary) state(val value) *issue.Filter {
	f, ok := states[strings.ToLower(val.text)]
	if !ok || val.comparison != "" {
		v.unknown(val, "state", slices.Sorted(maps.Keys(states)))
	}
	return &f
}
