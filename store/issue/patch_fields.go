package issue

import (
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/activity"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/field"
)

func (e *editor) patchCustomFields(d *draft) error {
	setField := "setCustomFields"
	if d.isNew {
		setField = "customFields"
	}
	var named []store.ID
	enabled := func(inputField, ref string) (*catalog.CustomField, error) {
		def, err := e.fields.FindIn(d.SpaceID, inputField, ref)
		switch {
		case err != nil:
			return nil, err
		case !d.project.HasField(def.ID):
			err = fault.Invalid(inputField, "The field %q is not enabled in the project %s.", def.Name, d.project.Key)
		case slices.Contains(named, def.ID):
			err = fault.Invalid(inputField, "The field %q is named twice.", def.Name)
		}
		named = append(named, def.ID)
		return def, field.Blame(err, def.ID)
	}

	for n, in := range d.patch.SetCustomFields {
		def, err := enabled("fieldId", in.FieldID)
		var value *field.Value
		if err == nil {
			value, err = field.Parse(def, in, e.users)
		}
		if err == nil {
			err = e.setValue(d, def, value)
		}
		if err != nil {
			return fault.Under(err, setField, n)
		}
	}
	for n, ref := range d.patch.ClearCustomFieldIDs {
		def, err := enabled("", ref)
		if err == nil {
			err = e.setValue(d, def, nil)
		}
		if err != nil {
			return fault.Under(err, "clearCustomFieldIds", n)
		}
	}
	return nil
}

func (d *draft) value(fieldID store.ID) *field.Value {
	return store.First(store.Filter(d.values, func(v *field.Value) bool { return v.FieldID == fieldID }))
}

// setValue gives a draft a value, or with nil clears the field.
func (e *editor) setValue(d *draft, def *catalog.CustomField, to *field.Value) error {
	from := d.value(def.ID)
	if to == nil && def.Required && !d.isNew {
		return field.Blame(fault.Invalid("", "The field %q is required and cannot be cleared.", def.Name), def.ID)
	}
	if sameValue(def, from, to) {
		return nil
	}
	f := activity.Field{Key: def.ID.String(), Name: def.Name}
	switch fromIDs, toIDs := from.Choices(def.Type), to.Choices(def.Type); def.Type {
	case catalog.MultiSelectField:
		e.noteMembers(d, f, fromIDs, toIDs, optionName(def))
	case catalog.SingleSelectField:
		e.setRef(d, f, new(store.First(fromIDs)), store.First(toIDs), optionName(def))
	case catalog.UserField:
		e.setRef(d, f, new(store.First(fromIDs)), store.First(toIDs), func(id store.ID) string { return e.users.Get(id).Name })
	default:
		set(e, d, f, from, to, func(v field.Value) string { return v.Plain() })
	}

	if from != nil {
		e.values.Clear(d.ID, def.ID)
	}
	if to != nil {
		e.values.Add(d.ID, d.ProjectID, def, to)
		d.values = append(d.values, to)
	}
	return nil
}

func sameValue(def *catalog.CustomField, a, b *field.Value) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Plain() == b.Plain() && slices.Equal(a.Choices(def.Type), b.Choices(def.Type))
}

func optionName(def *catalog.CustomField) func(store.ID) string {
	return func(id store.ID) string { return def.Options[def.OptionIndex(id)].Name }
}

// checkRequired refuses a new issue that lacks a required field of its project.
func (e *editor) checkRequired(d *draft) error {
	for _, def := range e.fields.GetAll(d.project.CustomFieldIDs) {
		if def.Required && d.value(def.ID) == nil {
			return field.Blame(fault.Invalid("customFields", "The field %q is required.", def.Name), def.ID)
		}
	}
	return nil
}
