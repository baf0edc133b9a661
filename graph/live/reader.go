package live

import (
	"reflect"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/user"
)

// readerFor returns whom a subscriber's view reads as: no more of the subscriber than the results depend on.
//
// All that lies beneath a change is in its space. So the reader is usually nobody in particular, with a role on that space
// alone: people with different tokens can share the view, and it cannot hold what one of them may not see. Filters can
// depend on more, which then becomes part of the view's key.
func readerFor(actor *access.Actor, space store.ID, selections ast.SelectionSet, variables map[string]any) *access.Actor {
	reader := &access.Actor{Tenant: actor.Tenant, Spaces: access.Grants{space.String(): actor.Spaces.On(space.String())}}
	eachFilter(selections, variables, func(filter any) {
		eachText("", filter, func(field, text string) {
			if strings.Contains(strings.ToLower(text), user.Me) {
				reader.Subject = actor.Subject
			}
			if field == "query" {
				reader.Zone = actor.Zone
			}
			// Whether a name is known depends on all the spaces that the subscriber sees.
			if field == "query" || (field == "in" || field == "fieldId") && text != user.Me && store.ParseID(text).IsZero() {
				reader.Spaces = actor.Spaces
			}
		})
	})
	return reader
}

// eachFilter calls fn with the value of every argument named filter. The operation has passed the limits on its size.
func eachFilter(selections ast.SelectionSet, variables map[string]any, fn func(any)) {
	for _, selection := range selections {
		switch s := selection.(type) {
		case *ast.Field:
			if argument := s.Arguments.ForName("filter"); argument != nil {
				filter, _ := argument.Value.Value(variables) // A bad value fails the read.
				fn(filter)
			}
			eachFilter(s.SelectionSet, variables, fn)
		case *ast.InlineFragment:
			eachFilter(s.SelectionSet, variables, fn)
		case *ast.FragmentSpread:
			eachFilter(s.Definition.SelectionSet, variables, fn)
		}
	}
}

// eachText calls fn with every string in an input value, and the name of the field that holds it.
func eachText(field string, input any, fn func(field, text string)) {
	// One item that was sent for a list arrives in a slice of its own type.
	switch value := reflect.ValueOf(input); value.Kind() {
	case reflect.String:
		fn(field, value.String())
	case reflect.Slice:
		for _, item := range value.Seq2() {
			eachText(field, item.Interface(), fn)
		}
	case reflect.Map:
		for name, item := range value.Seq2() {
			eachText(name.String(), item.Interface(), fn)
		}
	}
}
