package model

import (
	"strings"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/user"
)

// CustomFieldValue is what an issue holds in a custom field.
type CustomFieldValue interface{ Display() string }

// Value is what the types of values share.
type Value struct {
	Field  *catalog.CustomField
	issue  store.ID
	stored *field.Value
}

// ValueOf returns a stored value as the type that fits its field.
func ValueOf(issue store.ID, def *catalog.CustomField, stored *field.Value) CustomFieldValue {
	v := Value{def, issue, stored}
	switch def.Type {
	case catalog.NumberField:
		return &NumberValue{v, *stored.ValueNumber}
	case catalog.DateField:
		return &DateValue{v, *stored.ValueDate}
	case catalog.SingleSelectField:
		return &SingleSelectValue{v, store.First(def.OptionsOf(stored.Choices(def.Type)))}
	case catalog.MultiSelectField:
		return &MultiSelectValue{v, def.OptionsOf(stored.Choices(def.Type))}
	case catalog.UserField:
		return &UserValue{Value: v}
	default:
		return &TextValue{v, *stored.ValueText}
	}
}

// ID is one for each issue and field.
func (v *Value) ID() store.ID { return v.issue.Derive(string(v.Field.ID[:])) }

// Display returns the value as plain text.
func (v *Value) Display() string { return v.stored.Plain() }

// TextValue is the value of a TEXT field.
type TextValue struct {
	Value
	Text string
}

// NumberValue is the value of a NUMBER field.
type NumberValue struct {
	Value
	Number float64
}

// DateValue is the value of a DATE field.
type DateValue struct {
	Value
	Date store.Date
}

// SingleSelectValue is the value of a SINGLE_SELECT field.
type SingleSelectValue struct {
	Value
	Option *catalog.Option
}

// Display returns the option's name.
func (v *SingleSelectValue) Display() string { return v.Option.Name }

// MultiSelectValue is the value of a MULTI_SELECT field.
type MultiSelectValue struct {
	Value
	Options []*catalog.Option
}

// Display returns the options' names.
func (v *MultiSelectValue) Display() string {
	return strings.Join(store.Map(v.Options, func(o *catalog.Option) string { return o.Name }), ", ")
}

// UserValue is the value of a USER field.
type UserValue struct {
	Value
	User *user.User
}

// UserID returns the id of the person, who is loaded apart.
func (v *UserValue) UserID() store.ID { return v.stored.Choices(catalog.UserField)[0] }

// Display returns the person's name.
func (v *UserValue) Display() string { return v.User.Name }
