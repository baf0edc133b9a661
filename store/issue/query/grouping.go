package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/sprint"
	"github.com/docket/docket/store/user"
)

// groupValue is a value that issues are counted by. Stored is how statements spell it. Values with one key make one group.
type groupValue struct{ stored, key, name string }

// grouping is what the statements need to count by something.
type grouping struct {
	// facet names it in issue_count, where that has one for it.
	facet facet
	// column holds the value, given the join if there is one, and is of the type sqlType.
	column, sqlType string
	join            store.Query
	// held selects the column for the issue i alone, where there is a join.
	held store.Query
	// shown is the condition on the project under which its issues show a value, or nil.
	shown store.Query
	// indexed is set where an index finds the issues with a value.
	indexed bool
	// values returns the values in the order of the groups. It may leave out those that are not among the ids found.
	values func(ctx context.Context, tx *store.Tx, found []store.ID) ([]groupValue, error)
}

// groupingOf returns a grouping for a list that is depth groups deep already.
func groupingOf(ctx context.Context, tx *store.Tx, by issue.Grouping, fieldID *string, depth int) (*grouping, error) {
	if (by == issue.PerCustomField) != (fieldID != nil) {
		return nil, fault.Invalid("customFieldId", "Give customFieldId with CUSTOM_FIELD, and only then.")
	}
	f := store.First(store.Filter(issue.Fields, func(f *issue.FieldDef) bool { return f.Grouping == by || f.Uncounted == by }))
	g, alias := &grouping{column: "i." + f.Column, sqlType: "uuid", indexed: true}, fmt.Sprint("held", depth)
	if f.Grouping == by {
		g.facet = facet(by)
	}
	switch by {
	case issue.PerProject:
		g.values = cachedValues(project.Projects, func(p *project.Project) string { return p.Name })
	case issue.PerStatus:
		g.values = cachedValues(catalog.Statuses, catalog.NameOf)
	case issue.PerStatusCategory:
		g.values = categoryValues
	case issue.PerAssignee:
		g.values = assigneeValues
	case issue.PerParent:
		g.values = parentValues
	case issue.PerSprint:
		g.values = cachedValues(sprint.Sprints, func(s *sprint.Sprint) string { return s.Name })
	case issue.PerType:
		g.values, g.indexed = cachedValues(catalog.IssueTypes, catalog.NameOf), false
	case issue.PerPriority:
		g.values, g.indexed, g.sqlType = priorityValues, false, "smallint"
	case issue.PerLabel:
		labels := "unnest(i.label_ids) AS " + alias + " (id)"
		g.column, g.join, g.held = alias+".id", store.SQL(labels+" ON true"), store.SQL("SELECT FROM "+labels+" WHERE true")
		g.values, g.indexed = cachedValues(catalog.Labels, catalog.NameOf), false
	case issue.PerCustomField:
		return byOption(ctx, tx, *fieldID, alias)
	}
	return g, nil
}

func byOption(ctx context.Context, tx *store.Tx, ref, alias string) (*grouping, error) {
	def, err := catalog.CustomFields.Find(ctx, tx, "customFieldId", ref)
	if err != nil {
		return nil, err
	}
	if !def.Type.HasOptions() {
		return nil, field.Blame(fault.Invalid("customFieldId", "Issues can be counted by a select field, and %q is of type %s.", def.Name, def.Type), def.ID)
	}
	shown, err := enabled(ctx, tx, def)
	table, own := "custom_field_choice AS "+alias, store.SQL(alias+".issue_id = i.id AND "+alias+".field_id = ? AND ?", def.ID, shown)
	return &grouping{
		facet: facet(def.ID.String()), column: alias + ".choice_id", sqlType: "uuid", shown: shown,
		join: store.SQL(table+" ON ?", own), held: store.SQL("SELECT FROM "+table+" WHERE ?", own),
		values: func(context.Context, *store.Tx, []store.ID) ([]groupValue, error) {
			return store.Map(def.Options, func(o *catalog.Option) groupValue { return identified(o.ID, o.Name) }), nil
		},
	}, err
}

func identified(id store.ID, name string) groupValue {
	key := id.String()
	return groupValue{key, key, name}
}

func cachedValues[T any, P store.Entity[T]](kind *store.Cached[T], name func(P) string) func(context.Context, *store.Tx, []store.ID) ([]groupValue, error) {
	return func(ctx context.Context, tx *store.Tx, _ []store.ID) ([]groupValue, error) {
		set, err := kind.Read(ctx, tx)
		if err != nil {
			return nil, err
		}
		return store.Map(set.All(), func(e *T) groupValue { return identified(P(e).Identity().ID, name(e)) }), nil
	}
}

func categoryValues(ctx context.Context, tx *store.Tx, found []store.ID) ([]groupValue, error) {
	values, err := cachedValues(catalog.Statuses, func(s *catalog.Status) string { return string(s.Category) })(ctx, tx, found)
	slices.SortStableFunc(values, func(a, b groupValue) int {
		return slices.Index(catalog.Categories, catalog.Category(a.name)) - slices.Index(catalog.Categories, catalog.Category(b.name))
	})
	return store.Map(values, func(v groupValue) groupValue { return groupValue{v.stored, v.name, v.name} }), err
}

func priorityValues(context.Context, *store.Tx, []store.ID) (values []groupValue, _ error) {
	for p := issue.Urgent; p >= issue.NoPriority; p-- {
		values = append(values, groupValue{countedAs(p), p.Name(), p.Name()})
	}
	return values, nil
}

func assigneeValues(ctx context.Context, tx *store.Tx, found []store.ID) ([]groupValue, error) {
	users, err := user.Load(ctx, tx, found)
	users = slices.DeleteFunc(users, func(u *user.User) bool { return u == nil })
	slices.SortFunc(users, func(a, b *user.User) int { return cmp.Or(cmp.Compare(a.NameKey, b.NameKey), a.ID.Compare(b.ID)) })
	return store.Map(users, func(u *user.User) groupValue { return identified(u.ID, u.Name) }), err
}

// parentValues reads the trash too, since the parents of deleted issues may be there.
func parentValues(ctx context.Context, tx *store.Tx, found []store.ID) ([]groupValue, error) {
	parents, err := store.All[issue.Issue](ctx, tx, store.SQL("SELECT id, title FROM (?) AS i ORDER BY project_id, rank",
		store.ForEach(found, store.SQL("SELECT id, title, project_id, rank FROM stored_issue WHERE id = owner.id"))))
	return store.Map(parents, func(i *issue.Issue) groupValue { return identified(i.ID, i.Title) }), err
}
