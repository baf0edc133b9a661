package issue

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/textkey"
)

// indexOf returns where the struct T has the field that a name of the schema or the database stands for.
func indexOf[T any](name string) []int {
	want := strings.ReplaceAll(name, "_", "")
	found, ok := reflect.TypeFor[T]().FieldByNameFunc(func(goName string) bool { return strings.EqualFold(goName, want) })
	if !ok {
		panic(fmt.Sprintf("the table of fields names %s, which %s lacks", name, reflect.TypeFor[T]()))
	}
	return found.Index
}

// at returns a pointer to a field of a struct.
func at(pointer any, index []int) any {
	return reflect.ValueOf(pointer).Elem().FieldByIndex(index).Addr().Interface()
}

// conditions holds where Filter has each of the fields' Filters.
var conditions = map[string][]int{}

// Condition returns what the filter gives for one of a field's Filters, or nil.
func (f *Filter) Condition(name string) any {
	if given := reflect.ValueOf(f).Elem().FieldByIndex(conditions[name]); !given.IsNil() {
		return given.Interface()
	}
	return nil
}

// In returns a pointer to the field's column in an issue.
func (f *FieldDef) In(i *Issue) any { return f.in(&state{Issue: i}) }

func (f *FieldDef) in(s *state) any { return at(s, f.stored) }

// ValueIn returns the field's value in an issue, or nil where it is empty. Its Go type is T or *T.
func ValueIn[T any](f *FieldDef, i *Issue) *T { return get[T](f, &state{Issue: i}) }

func get[T any](f *FieldDef, s *state) *T { return deref[T](f.in(s)) }

func deref[T any](field any) *T {
	if optional, ok := field.(**T); ok {
		return *optional
	}
	return field.(*T)
}

func set[T any](f *FieldDef, s *state, value *T) {
	if optional, ok := f.in(s).(**T); ok {
		*optional = value
	} else {
		*get[T](f, s) = store.Deref(value)
	}
}

// given returns what a patch sets the field to, and whether it sets it at all.
func given[T any](f *FieldDef, p *Patch) (*T, bool) {
	return at(p, f.patched).(*graphql.Omittable[*T]).ValueOK()
}

// toPatch copies the field from a new issue's input, where that gives it.
func toPatch[T any](f *FieldDef, in *CreateInput, p *Patch) {
	if value := deref[T](at(in, f.created)); value != nil {
		*at(p, f.patched).(*graphql.Omittable[*T]) = graphql.OmittableOf(value)
	}
}

// changed reports whether a draft has changed the field.
func (f *FieldDef) changed(d *draft) bool {
	before, after := reflect.ValueOf(&d.before).Elem().FieldByIndex(f.stored), reflect.ValueOf(&d.state).Elem().FieldByIndex(f.stored)
	switch before.Kind() {
	case reflect.Array: // An id, whose bytes reflect would compare one by one.
		return *before.Addr().Interface().(*store.ID) != *after.Addr().Interface().(*store.ID)
	case reflect.Slice, reflect.Pointer:
		// A draft replaces what it changes, so most values are still the very same.
		return before.Pointer() != after.Pointer() && !reflect.DeepEqual(before.Interface(), after.Interface())
	default:
		return !before.Equal(after)
	}
}

// addColumns adds the field's value in a draft to those that are to be written, in the JSON that PostgreSQL reads.
func (f *FieldDef) addColumns(columns map[string]any, d *draft) {
	value := f.in(&d.state)
	switch v := value.(type) {
	case *store.ID:
		value = v.OrNil()
	case *[]store.ID:
		value = append([]store.ID{}, *v...)
	}
	if f.Column != "" {
		columns[f.Column] = value
	}
	if f.SortColumn != "" {
		columns[f.SortColumn] = textkey.Sort(*get[string](f, &d.state))
	}
}
