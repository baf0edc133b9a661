package issue

import (
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/field"
)

// customValues is the type of all custom fields together. Each has entries of its own in the history.
var customValues = ValueType{
	create: func(_ *FieldDef, in *CreateInput, p *Patch) { p.SetCustomFields = in.CustomFields },
	patch:  (*editor).patchCustomFields,
	diff:   func(_ *editor, d *draft, _ *FieldDef) []change.Diff { return d.valueDiffs },
}

func (e *editor) patchCustomFields(d *draft, _ *FieldDef) error {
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
			err = e.patchValue(d, def, value)
		}
		if err != nil {
			return fault.Under(err, setField, n)
		}
	}
	for n, ref := range d.patch.ClearCustomFieldIDs {
		def, err := enabled("", ref)
		if err == nil {
			err = e.patchValue(d, def, nil)
		}
		if err != nil {
			return fault.Under(err, "clearCustomFieldIds", n)
		}
	}
	return nil
}

func (d *draft) loadValues(values []*field.Value) {
	d.CustomFields, d.before.CustomFields = values, values
}

func (d *draft) value(fieldID store.ID) *field.Value {
	return store.First(store.Filter(d.CustomFields, func(v *field.Value) bool { return v.FieldID == fieldID }))
}

func (e *editor) patchValue(d *draft, def *catalog.CustomField, to *field.Value) error {
	if to == nil && def.Required && !d.isNew {
		return field.Blame(fault.Invalid("", "The field %q is required and cannot be cleared.", def.Name), def.ID)
	}
	e.setValue(d, def, to)
	return nil
}

// setValue gives a draft a value, or with nil clears the field.
func (e *editor) setValue(d *draft, def *catalog.CustomField, to *field.Value) {
	from := d.value(def.ID)
	if sameValue(def, from, to) {
		return
	}
	f := change.Field{Key: def.ID.String(), Name: def.Name}
	if def.Type == catalog.MultiSelectField {
		d.valueDiffs = append(d.valueDiffs, f.Members(from.Choices(def.Type), to.Choices(def.Type), optionName(def))...)
	} else {
		d.valueDiffs = append(d.valueDiffs, change.Diff{Field: f, From: e.showValue(def, from), To: e.showValue(def, to)})
	}

	d.CustomFields = store.Filter(d.CustomFields, func(v *field.Value) bool { return v != from })
	if from != nil {
		e.values.Clear(d.ID, def.ID)
	}
	if to != nil {
		e.values.Add(d.ID, d.ProjectID, def, to)
		d.CustomFields = append(d.CustomFields, to)
	}
}

func (e *editor) showValue(def *catalog.CustomField, v *field.Value) *change.Value {
	switch {
	case v == nil:
		return nil
	case def.Type == catalog.SingleSelectField:
		return change.Ref(v.Choices(def.Type)[0], optionName(def))
	case def.Type == catalog.UserField:
		return change.Ref(v.Choices(def.Type)[0], e.personName)
	case def.Type == catalog.NumberField:
		return numberValue(*v.ValueNumber)
	case def.Type == catalog.DateField:
		return dateValue(*v.ValueDate)
	default:
		return proseValue(*v.ValueText)
	}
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
