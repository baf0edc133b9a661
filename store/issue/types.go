package issue

import (
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/field"
)

// ValueType is what the editor does with a kind of value.
type ValueType struct {
	// Refers says how clients name the value where it is more than an id.
	Refers Referent

	// create puts what a new issue's input gives for the field into its patch.
	create func(*FieldDef, *CreateInput, *Patch)
	// patch checks what a draft's patch gives for the field, and applies it.
	patch func(*editor, *draft, *FieldDef) error
	// diff describes how a draft has changed the field.
	diff func(*editor, *draft, *FieldDef) []change.Diff
}

// Referent is a kind of thing that clients can name in another way than by its id.
type Referent int

// People have subjects, and issues and projects have keys.
const (
	ToPerson Referent = iota + 1
	ToIssue
	ToProject
)

// The types of values that refer to nothing.
var (
	line = scalar(proseValue, func(c *store.Check, input string, s *string) *string {
		return new(c.Name(input, store.Deref(s)))
	})
	prose = scalar(proseValue, func(c *store.Check, input string, s *string) *string {
		return c.OptionalText(input, s, store.MaxText)
	})
	amount = scalar(numberValue, func(c *store.Check, input string, n *float64) *float64 {
		if store.Deref(c.Number(input, n)) < 0 {
			c.Fail(fault.Invalid(input, "The %s must not be negative.", input))
		}
		return n
	})
	date     = scalar(dateValue, anyValue)
	priority = scalar(func(p Priority) *change.Value { return &change.Value{Text: p.Name()} }, anyValue)
)

func proseValue(s string) *change.Value    { return &change.Value{Text: s, Prose: true} }
func dateValue(d store.Date) *change.Value { return &change.Value{Text: string(d)} }
func numberValue(n float64) *change.Value {
	return &change.Value{Text: field.FormatNumber(n), Number: &n}
}

func anyValue[T any](_ *store.Check, _ string, value *T) *T { return value }

// scalar returns the type of a field that holds a T, as check accepts it and show puts it in the history.
func scalar[T any](show func(T) *change.Value, check func(c *store.Check, input string, value *T) *T) ValueType {
	shown := func(value *T) *change.Value {
		if value == nil {
			return nil
		}
		return show(*value)
	}
	return ValueType{
		create: toPatch[T],
		patch: func(_ *editor, d *draft, f *FieldDef) error {
			var c store.Check
			if value, ok := given[T](f, d.patch); ok {
				set(f, &d.state, check(&c, f.Input, value))
			}
			return c.Err
		},
		diff: func(_ *editor, d *draft, f *FieldDef) []change.Diff {
			return []change.Diff{{Field: f.inHistory(), From: shown(get[T](f, &d.before)), To: shown(get[T](f, &d.state))}}
		},
	}
}

// reference describes a type whose values are ids.
type reference struct {
	refers   Referent
	required bool
	// find returns the id that a patch names, where the draft may have it.
	find func(e *editor, d *draft, input, ref string) (store.ID, error)
	name func(*editor, store.ID) string
}

func (r reference) asType() ValueType {
	return ValueType{Refers: r.refers, create: toPatch[string], patch: r.patch, diff: r.diff}
}

func (r reference) patch(e *editor, d *draft, f *FieldDef) (err error) {
	var id store.ID
	switch ref, ok := given[string](f, d.patch); {
	case !ok:
		return nil
	case ref != nil:
		id, err = r.find(e, d, f.Input, *ref)
	case r.required:
		err = fault.Invalid(f.Input, "An issue's %s cannot be cleared.", f.Key)
	}
	if err == nil {
		set(f, &d.state, &id)
	}
	return err
}

func (r reference) diff(e *editor, d *draft, f *FieldDef) []change.Diff {
	name := func(id store.ID) string { return r.name(e, id) }
	return []change.Diff{{Field: f.inHistory(), From: change.Ref(*get[store.ID](f, &d.before), name), To: change.Ref(*get[store.ID](f, &d.state), name)}}
}
