package field

import (
	"fmt"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/user"
)

// Input holds the one value that fits a field's type.
type Input struct {
	FieldID   string
	Text      *string
	Number    *float64
	Date      *store.Date
	OptionID  *string
	OptionIDs []string
	UserID    *string
}

var inputNames = map[catalog.FieldType]string{
	catalog.TextField: "text", catalog.NumberField: "number", catalog.DateField: "date",
	catalog.SingleSelectField: "optionId", catalog.MultiSelectField: "optionIds", catalog.UserField: "userId",
}

// Blame names the custom field that a fault is about.
func Blame(err error, field store.ID) error {
	if f, ok := err.(*fault.Error); ok { //nolint:errorlint // Faults are never wrapped on their way here.
		return f.With("fieldId", field.String())
	}
	return err
}

// Parse checks an input against its field. An empty text or list of options is no value, and returns nil.
func Parse(def *catalog.CustomField, in *Input, users user.Directory) (*Value, error) {
	given := store.Filter([]bool{in.Text != nil, in.Number != nil, in.Date != nil, in.OptionID != nil, in.OptionIDs != nil, in.UserID != nil},
		func(set bool) bool { return set })
	var check store.Check
	v, name := &Value{FieldID: def.ID}, inputNames[def.Type]
	fits := len(given) == 1
	switch {
	case fits && def.Type == catalog.TextField && in.Text != nil:
		if v.ValueText = check.OptionalText(name, in.Text, store.MaxText); *in.Text == "" {
			return nil, nil
		}
	case fits && def.Type == catalog.NumberField && in.Number != nil:
		v.ValueNumber = check.Number(name, in.Number)
	case fits && def.Type == catalog.DateField && in.Date != nil:
		v.ValueDate = in.Date
	case fits && def.Type == catalog.SingleSelectField && in.OptionID != nil:
		v = Choosing(def, []store.ID{option(&check, def, name, *in.OptionID)})
	case fits && def.Type == catalog.MultiSelectField && in.OptionIDs != nil:
		if len(in.OptionIDs) == 0 {
			return nil, nil
		}
		if check.AtMost(name, len(in.OptionIDs), catalog.MaxOptions); check.Err != nil {
			break
		}
		ids := make([]store.ID, len(in.OptionIDs))
		for i, ref := range in.OptionIDs {
			ids[i] = option(&check, def, fmt.Sprintf("%s.%d", name, i), ref)
		}
		v = Choosing(def, ids)
	case fits && def.Type == catalog.UserField && in.UserID != nil:
		person, err := users.Find(name, *in.UserID)
		if check.Fail(err); err == nil {
			v.ValueText = new(person.ID.String())
		}
	default:
		check.Fail(fault.Invalid(name, "The field %q is of type %s: give %s and no other value.", def.Name, def.Type, name))
	}
	return v, Blame(check.Err, def.ID)
}

func option(check *store.Check, def *catalog.CustomField, field, ref string) store.ID {
	if id := store.ParseID(ref); def.OptionIndex(id) >= 0 {
		return id
	}
	name := func(o *catalog.Option) string { return o.Name }
	found, err := store.Choose(store.Called(def.Options, name, ref), name, field, "option", ref)
	if check.Fail(err); found == nil {
		check.Fail(fault.Invalid(field, "The field %q has no option %.80q.", def.Name, ref))
	}
	return store.Deref(found).ID
}
