package language

import (
	"reflect"
	"slices"

	"github.com/docket/docket/store/issue"
)

func nothing() *issue.Filter { return &issue.Filter{Or: []*issue.Filter{}} }

func either(options []*issue.Filter) *issue.Filter {
	if len(options) == 1 {
		return options[0]
	}
	return &issue.Filter{Or: append([]*issue.Filter{}, options...)}
}

func opposite(f *issue.Filter) *issue.Filter {
	switch {
	case reflect.DeepEqual(*f, states["blocked"]):
		return &issue.Filter{IsBlocked: new(false)}
	case reflect.DeepEqual(*f, states["archived"]):
		return &issue.Filter{ProjectArchived: new(false)}
	}
	return &issue.Filter{Not: f}
}

// Both returns a filter that matches what all the given ones do. Any of them may be nil.
// Conditions go to the top wherever their place is free, since there they narrow a list's scope and add no depth.
func Both(filters ...*issue.Filter) *issue.Filter {
	all := &issue.Filter{}
	to := reflect.ValueOf(all).Elem()
	for _, f := range filters {
		if f == nil {
			continue
		}
		rest := *f
		all.And, rest.And = slices.Concat(all.And, f.And), nil
		left := reflect.ValueOf(&rest).Elem()
		for i := range to.NumField() {
			if to.Field(i).IsNil() {
				to.Field(i).Set(left.Field(i))
				left.Field(i).SetZero()
			}
		}
		if !left.IsZero() {
			all.And = append(all.And, &rest)
		}
	}
	return all
}
