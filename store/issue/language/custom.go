package language

import (
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
)

// field returns the custom field whose id a value is, or nil.
func (v *vocabulary) field(val value) *catalog.CustomField {
	return byID(v, catalog.CustomFields, store.ParseID(val.text))
}

// choicesOf returns what a field's values refer to, or nil.
func (v *vocabulary) choicesOf(f *catalog.CustomField) *referent {
	switch {
	case f.Type == catalog.UserField:
		return people
	case f.Type.HasOptions() && v.options[f.ID] == nil:
		v.options[f.ID] = optionsOf(f)
	}
	return v.options[f.ID]
}

// bindField binds a condition on a custom field. Several spaces may have a field of its name, even of different types,
// so each field takes the values that fit it, and each value has to fit one.
func (v *vocabulary) bindField(n *node) *node {
	n.name.quoted = true
	fields := store.Filter(store.Map(v.mustIdentify(customFields, []value{n.name}), v.field), func(f *catalog.CustomField) bool { return f != nil })
	fits := make([]bool, len(n.values))
	tests := store.Map(fields, func(f *catalog.CustomField) *node {
		choices := v.choicesOf(f)
		if choices == people {
			people.load(v, store.Map(n.values, func(val value) string { return val.text }))
		}
		var values []value
		for i, val := range n.values {
			bound := v.bindFieldValue(f, choices, val)
			values, fits[i] = append(values, bound...), fits[i] || len(bound) > 0
		}
		return test(value{text: f.ID.String(), quoted: true}, values...)
	})
	if i := slices.Index(fits, false); i >= 0 && len(fields) > 0 {
		v.refuseFieldValue(fields, n.values[i])
	}
	return join(anyOf, tests)
}

func (v *vocabulary) bindFieldValue(f *catalog.CustomField, choices *referent, val value) []value {
	var fits bool
	switch f.Type {
	case catalog.NumberField:
		_, fits = numbers.parse(v.now(), val)
	case catalog.DateField:
		_, fits = days.parse(v.now(), val)
	case catalog.TextField:
		// Quoted, so that a text is never taken for an id.
		fits, val.quoted = val.comparison == "" || val.comparison == "=", true
	default:
		return v.identify(choices, val)
	}
	if !fits {
		return nil
	}
	return []value{val}
}

func (v *vocabulary) refuseFieldValue(fields []*catalog.CustomField, val value) {
	switch fields[0].Type {
	case catalog.NumberField:
		numbers.read(v, val)
	case catalog.DateField:
		days.read(v, val)
	case catalog.TextField:
		v.Fail(val.refuse("A text cannot be compared with "+val.comparison, " Put the text in quotes."))
	case catalog.UserField:
		v.mustIdentify(people, []value{val})
	default:
		v.mustIdentify(optionsOf(fields...), []value{val})
	}
}

// buildField returns the filter of a bound condition on a custom field.
func (v *vocabulary) buildField(n *node) *issue.Filter {
	f := v.field(n.name)
	if f == nil {
		return nothing()
	}
	on := func(c issue.CustomFieldFilter) *issue.Filter {
		c.FieldID = n.name.text
		return &issue.Filter{CustomField: &c}
	}
	switch {
	case f.Type == catalog.UserField:
		return on(issue.CustomFieldFilter{User: among(n.values)})
	case f.Type.HasOptions():
		return on(issue.CustomFieldFilter{Option: among(n.values)})
	}
	return either(store.Map(n.values, func(val value) *issue.Filter {
		switch {
		case f.Type == catalog.NumberField:
			return on(issue.CustomFieldFilter{Number: &issue.NumberFilter{Range: numbers.read(v, val)}})
		case f.Type == catalog.DateField:
			return on(issue.CustomFieldFilter{Date: &issue.DateFilter{Range: days.read(v, val)}})
		case val.comparison == "=":
			return on(issue.CustomFieldFilter{Text: &issue.TextFilter{Eq: &val.text}})
		}
		return on(issue.CustomFieldFilter{Text: &issue.TextFilter{Contains: &val.text}})
	}))
}

// describeField returns the conditions that spell a filter on a custom field.
func (v *vocabulary) describeField(at string, f *issue.CustomFieldFilter) []*node {
	name := value{text: f.FieldID, quoted: true, source: source{at: at + ".fieldId"}}
	v.mustIdentify(customFields, []value{name}) // Even where there is no condition on it.
	number, date, text := store.Deref(f.Number), store.Deref(f.Date), store.Deref(f.Text)
	all := slices.Concat(presence(name, f.IsEmpty),
		numbers.describe(name, number.Range, number.IsEmpty), days.describe(name, date.Range, date.IsEmpty),
		describeIDs(at+".option", name, f.Option), describeIDs(at+".user", name, f.User))
	if text.Eq != nil {
		all = append(all, test(name, value{comparison: "=", text: *text.Eq, quoted: true, source: name.source}))
	}
	if text.Contains != nil {
		all = append(all, test(name, value{text: *text.Contains, quoted: true, source: name.source}))
	}
	return all
}
