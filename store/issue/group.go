package issue

import (
	"cmp"
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/sprint"
	"github.com/docket/docket/store/user"
)

// Grouping is something that issues can be counted by.
type Grouping string

// The things that issues can be counted by.
const (
	PerStatus      Grouping = "STATUS"
	PerAssignee    Grouping = "ASSIGNEE"
	PerPriority    Grouping = "PRIORITY"
	PerType        Grouping = "TYPE"
	PerLabel       Grouping = "LABEL"
	PerSprint      Grouping = "SPRINT"
	PerCustomField Grouping = "CUSTOM_FIELD"
)

// Group is the issues of a list that share a value. Key and Name are nil for those that have none.
type Group struct {
	Key   *string
	Name  *string
	Count int
}

// groupValue is a value that issues are counted by. Stored is how the statement spells it.
type groupValue struct{ stored, key, name string }

// Groups counts each list's issues by a value, in one statement. Values come in their catalog's order, and no value last.
func (l *Listing) Groups(ctx context.Context, by Grouping, fieldID *string) ([][]*Group, error) {
	if (by == PerCustomField) != (fieldID != nil) {
		return nil, fault.Invalid("customFieldId", "Give customFieldId with CUSTOM_FIELD, and only then.")
	}
	q := l.matching()
	var column string
	var values []groupValue
	var err error
	switch by {
	case PerStatus:
		column = "i.status_id"
		values, err = valuesOf(ctx, l.tx, catalog.Statuses, catalog.NameOf)
	case PerType:
		column = "i.type_id"
		values, err = valuesOf(ctx, l.tx, catalog.IssueTypes, catalog.NameOf)
	case PerSprint:
		column = "i.sprint_id"
		values, err = valuesOf(ctx, l.tx, sprint.Sprints, func(s *sprint.Sprint) string { return s.Name })
	case PerLabel:
		column = "label.id"
		q.Join("LEFT JOIN unnest(i.label_ids) AS label (id) ON true")
		values, err = valuesOf(ctx, l.tx, catalog.Labels, catalog.NameOf)
	case PerPriority:
		column = "i.priority"
		for p := Urgent; p >= NoPriority; p-- {
			values = append(values, groupValue{field.FormatNumber(float64(p)), p.Name(), p.Name()})
		}
	case PerCustomField:
		var joined store.Query
		column = "c.choice_id"
		joined, values, err = optionsOf(ctx, l.tx, *fieldID)
		q.Join("LEFT JOIN custom_field_choice AS c ON ?", joined)
	default:
		column = "i.assignee_id"
	}
	if err != nil {
		return nil, err
	}

	var counting store.Query = q.ColumnExpr(column + "::text AS key, count(*)").GroupExpr(column)
	if from := l.counted(); from != "" && by == PerStatus {
		counting = store.SQL("SELECT status_id::text AS key, issues AS count FROM " + from + " AND issues > 0 OFFSET 0")
	}
	lists, err := store.Lists[Group](ctx, l.tx, len(l.scope.lists), store.Tailored(l.scope.eachPart(counting)))
	if err == nil && by == PerAssignee {
		values, err = assigneesOf(ctx, l.tx, slices.Concat(lists...))
	}
	return store.Map(lists, func(counted []*Group) []*Group { return arrange(counted, values) }), err
}

// arrange adds up the counts of a list's parts, in the order of values.
func arrange(counted []*Group, values []groupValue) (groups []*Group) {
	counts := map[string]int{}
	for _, g := range counted {
		counts[store.Deref(g.Key)] += g.Count
	}
	for _, v := range values {
		if n := counts[v.stored]; n > 0 {
			groups = append(groups, &Group{&v.key, &v.name, n})
		}
	}
	if n := counts[""]; n > 0 {
		groups = append(groups, &Group{Count: n})
	}
	return groups
}

func identified(id store.ID, name string) groupValue {
	return groupValue{id.String(), id.String(), name}
}

func valuesOf[T any, P store.Entity[T]](ctx context.Context, tx *store.Tx, kind *store.Cached[T], name func(P) string) ([]groupValue, error) {
	set, err := kind.Read(ctx, tx)
	if err != nil {
		return nil, err
	}
	return store.Map(set.All(), func(e *T) groupValue { return identified(P(e).Identity().ID, name(e)) }), nil
}

func optionsOf(ctx context.Context, tx *store.Tx, ref string) (store.Query, []groupValue, error) {
	def, err := catalog.CustomFields.Find(ctx, tx, "customFieldId", ref)
	if err != nil {
		return nil, nil, err
	}
	if !def.Type.HasOptions() {
		return nil, nil, field.Blame(fault.Invalid("customFieldId", "Issues can be counted by a select field, and %q is of type %s.", def.Name, def.Type), def.ID)
	}
	shown, err := enabled(ctx, tx, def)
	return store.SQL("c.issue_id = i.id AND c.field_id = ? AND ?", def.ID, shown),
		store.Map(def.Options, func(o *catalog.Option) groupValue { return identified(o.ID, o.Name) }), err
}

func assigneesOf(ctx context.Context, tx *store.Tx, counted []*Group) ([]groupValue, error) {
	users, err := user.Load(ctx, tx, store.Unique(store.Map(counted, func(g *Group) store.ID { return store.ParseID(store.Deref(g.Key)) })))
	users = slices.DeleteFunc(users, func(u *user.User) bool { return u == nil })
	slices.SortFunc(users, func(a, b *user.User) int {
		return cmp.Or(cmp.Compare(store.Fold(a.Name), store.Fold(b.Name)), a.ID.Compare(b.ID))
	})
	return store.Map(users, func(u *user.User) groupValue { return identified(u.ID, u.Name) }), err
}
