package issue

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/project"
)

// enabled answers the condition that a field is enabled in the project of the issue i.
func enabled(ctx context.Context, tx *store.Tx, def *catalog.CustomField) (store.Query, error) {
	projects, err := project.Projects.Of(ctx, tx, def.SpaceID)
	with := store.Filter(projects, func(p *project.Project) bool { return p.HasField(def.ID) })
	if len(with) == len(projects) {
		return store.SQL("true"), err
	}
	return store.SQL("i.project_id = ANY(?)", store.Map(with, store.IDOf)), err
}

// valueIn answers the condition that v is the value which the issue i shows in a field.
func valueIn(ctx context.Context, tx *store.Tx, def *catalog.CustomField) (store.Query, error) {
	shown, err := enabled(ctx, tx, def)
	return store.SQL("v.issue_id = i.id AND v.project_id = i.project_id AND v.field_id = ? AND ?", def.ID, shown), err
}

func (c *compiler) customField(at string, f *CustomFieldFilter) []store.Query {
	if f == nil {
		return nil
	}
	def, err := catalog.CustomFields.Find(c.ctx, c.tx, at+".fieldId", f.FieldID)
	if c.Fail(err); c.Err != nil {
		return nil
	}
	for _, condition := range []struct {
		name        string
		given, fits bool
	}{
		{"text", f.Text != nil, def.Type == catalog.TextField},
		{"number", f.Number != nil, def.Type == catalog.NumberField},
		{"date", f.Date != nil, def.Type == catalog.DateField},
		{"option", f.Option != nil, def.Type.HasOptions()},
		{"user", f.User != nil, def.Type == catalog.UserField},
	} {
		if condition.given && !condition.fits {
			c.Fail(field.Blame(fault.Invalid(at+"."+condition.name, "The field %q is of type %s, which the condition %s does not fit.",
				def.Name, def.Type, condition.name), def.ID))
		}
	}
	value, err := valueIn(c.ctx, c.tx, def)
	c.Fail(err)
	exists := func(conditions ...store.Query) store.Query {
		return store.SQL("EXISTS (SELECT FROM custom_field_value AS v WHERE ? AND ?)", value, join(conditions, "AND"))
	}

	date, choice, ids := store.Deref(f.Date), store.Deref(f.Option), plainIDs
	if f.User != nil {
		choice, ids = *f.User, c.userIDs
	}
	all := slices.Concat(emptiness(f.IsEmpty, exists(), ""), emptiness(date.IsEmpty, exists(), ""), emptiness(choice.IsEmpty, exists(), ""))
	if conditions := slices.Concat(
		c.fieldText(at+".text", store.Deref(f.Text)),
		store.Deref(f.Number).conditions("v.sort_key", func(n float64) any { return field.NumberKey(n) }),
		date.conditions("v.sort_key", func(d store.Date) any { return string(d) }),
	); len(conditions) > 0 {
		all = append(all, exists(conditions...))
	}
	if choice.In != nil {
		shown, err := enabled(c.ctx, c.tx, def)
		c.Fail(err)
		chosen := c.resolve(at, &choice, ids)
		all = append(append(all, placing(shown)...), indexedIn(
			store.SQL("SELECT FROM custom_field_choice AS c WHERE c.issue_id = i.id AND c.field_id = ? AND ?", def.ID, among("c.choice_id", chosen)),
			Grouping(def.ID.String()).holding(store.Map(chosen, store.ID.String), def.Type == catalog.MultiSelectField)))
	}
	return all
}

func (c *compiler) fieldText(at string, f TextFilter) (all []store.Query) {
	if c.OptionalText(at+".eq", f.Eq, store.MaxText) != nil {
		all = append(all, store.SQL("v.sort_key = ? AND v.value_text = ?", field.TextKey(*f.Eq), *f.Eq))
	}
	if c.OptionalText(at+".contains", f.Contains, maxFilterText) != nil {
		all = append(all, store.SQL("v.folded_text LIKE ?", store.Containing(*f.Contains)))
	}
	return all
}
