package query

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
)

// enabled returns the condition that a field is enabled in the project of the issue i.
func enabled(ctx context.Context, tx *store.Tx, def *catalog.CustomField) (store.Query, error) {
	projects, err := project.Projects.Of(ctx, tx, def.SpaceID)
	with := store.Filter(projects, func(p *project.Project) bool { return p.HasField(def.ID) })
	if len(with) == len(projects) {
		return store.SQL("true"), err
	}
	// Wrapped in coalesce so that the planner neither chooses an index on the project nor takes the condition for rare.
	return store.SQL("coalesce(i.project_id = ANY(?), false)", store.Map(with, store.IDOf)), err
}

// valueIn selects the value v that the issue i holds in a field. IS TRUE leaves the issue as the only way to it.
// The subquery hides the field from the planner, which takes one that is newer than its statistics to be in no row.
func valueIn(def *catalog.CustomField) store.Query {
	return store.SQL("SELECT * FROM custom_field_value AS v WHERE v.issue_id = i.id AND (v.field_id = (SELECT ?::uuid)) IS TRUE", def.ID)
}

// valueEmptiness returns the term that there is no such value, or that there is one. OFFSET keeps a join out of each part of a list.
func valueEmptiness(isEmpty bool, value store.Query) term {
	test := "EXISTS"
	if isEmpty {
		test = "NOT EXISTS"
	}
	return term{Query: store.SQL(test+" (? OFFSET 0)", value), joined: store.SQL(test+" (?)", value)}
}

// valueThat returns the term that the issue's value v in a field meets a condition.
func (c *compiler) valueThat(def *catalog.CustomField, condition store.Query) term {
	t := term{Query: store.SQL("EXISTS (SELECT FROM (? OFFSET 0) AS v WHERE ?)", valueIn(def), condition)}
	if c.projects == nil || c.Err != nil {
		return t
	}
	matches := store.SQL("SELECT issue_id FROM custom_field_value AS v WHERE field_id = ? AND project_id = ANY(?) AND ?", def.ID, c.projects, condition)
	return c.lookUp(t.Query, matches, rareMatches)
}

func (c *compiler) customField(at string, f *issue.CustomFieldFilter) []store.Query {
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
	shown, err := enabled(c.ctx, c.tx, def)
	c.Fail(err)

	date, choice, ids := store.Deref(f.Date), store.Deref(f.Option), plainIDs
	if f.User != nil {
		choice, ids = *f.User, c.userIDs(at+".user")
	}
	var all []store.Query
	for _, isEmpty := range []*bool{f.IsEmpty, date.IsEmpty, store.Deref(f.Number).IsEmpty, choice.IsEmpty} {
		if isEmpty != nil {
			all = append(all, valueEmptiness(*isEmpty, store.SQL("? AND ?", valueIn(def), shown)))
		}
	}
	if conditions := slices.Concat(
		c.fieldText(at+".text", store.Deref(f.Text)),
		compare(store.Deref(f.Number).Range, "v.sort_key", func(n float64) any { return field.NumberKey(n) }),
		compare(date.Range, "v.sort_key", func(d store.Date) any { return string(d) }),
	); len(conditions) > 0 {
		all = append(append(all, onProjectOrStatus(shown)...), c.valueThat(def, join(conditions, "AND")))
	}
	if choice.In != nil {
		chosen := c.resolve(at, &choice, ids)
		count := facet(def.ID.String()).holding(store.Map(chosen, store.ID.String), def.Type == catalog.MultiSelectField)
		all = append(append(all, onProjectOrStatus(shown)...),
			c.indexedIn("custom_field_choice", store.SQL("field_id = ? AND ?", def.ID, among("choice_id", chosen)), count))
	}
	return all
}

func (c *compiler) fieldText(at string, f issue.TextFilter) (all []store.Query) {
	if c.OptionalText(at+".eq", f.Eq, store.MaxText) != nil {
		all = append(all, store.SQL("v.sort_key = ? AND v.value_text = ?", field.TextKey(*f.Eq), *f.Eq))
	}
	if c.OptionalText(at+".contains", f.Contains, maxFilterText) != nil {
		all = append(all, store.SQL("v.folded_text LIKE ?", store.Containing(*f.Contains)))
	}
	return all
}
