package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/sprint"
	"github.com/docket/docket/store/user"
)

// Group is the issues of a list that share a value. Key and Name are nil for those that have none.
type Group struct {
	Key   *string
	Name  *string
	Count int
}

// groupValue is a value that issues are counted by. Stored is how statements spell it.
type groupValue struct{ stored, key, name string }

// grouping is what the statements need to count by something.
type grouping struct {
	// facet names it in issue_count.
	facet facet
	// column holds the value, given the join if there is one.
	column string
	join   store.Query
	// shown is the condition on the project under which its issues show a value, or nil.
	shown store.Query
	// values are in the order of the groups. People are looked up afterwards.
	values []groupValue
}

// counted is the issues of a list with a value, which is "" for none.
// Firsts is how many of them have it as their first value. Subtracted from all issues, those leave the ones with none.
type counted struct {
	Value         string
	Count, Firsts int
}

// Groups counts each list's issues by a value, in one statement. Values come in their catalog's order, and no value last.
func (l *Listing) Groups(ctx context.Context, by issue.Grouping, fieldID *string) ([][]*Group, error) {
	if (by == issue.PerCustomField) != (fieldID != nil) {
		return nil, fault.Invalid("customFieldId", "Give customFieldId with CUSTOM_FIELD, and only then.")
	}
	g, err := groupingOf(ctx, l.tx, by, fieldID)
	if err != nil {
		return nil, err
	}
	lists, err := store.Lists[counted](ctx, l.tx, len(l.scope.lists), l.countBy(g))
	if err == nil && by == issue.PerAssignee {
		g.values, err = assigneesOf(ctx, l.tx, slices.Concat(lists...))
	}
	return store.Map(lists, g.arrange), err
}

func groupingOf(ctx context.Context, tx *store.Tx, by issue.Grouping, fieldID *string) (g grouping, err error) {
	f := store.First(store.Filter(issue.Fields, func(f *issue.FieldDef) bool { return f.Grouping == by }))
	switch g.facet, g.column = facet(by), "i."+f.Column; by {
	case issue.PerStatus:
		g.values, err = valuesOf(ctx, tx, catalog.Statuses, catalog.NameOf)
	case issue.PerType:
		g.values, err = valuesOf(ctx, tx, catalog.IssueTypes, catalog.NameOf)
	case issue.PerSprint:
		g.values, err = valuesOf(ctx, tx, sprint.Sprints, func(s *sprint.Sprint) string { return s.Name })
	case issue.PerLabel:
		g.column, g.join = "label.id", store.SQL("unnest(i.label_ids) AS label (id) ON true")
		g.values, err = valuesOf(ctx, tx, catalog.Labels, catalog.NameOf)
	case issue.PerPriority:
		for p := issue.Urgent; p >= issue.NoPriority; p-- {
			g.values = append(g.values, groupValue{countedAs(p), p.Name(), p.Name()})
		}
	case issue.PerCustomField:
		return byOption(ctx, tx, *fieldID)
	}
	return g, err
}

func (l *Listing) countBy(g grouping) store.Query {
	switch t, rowConditions := l.storedCount(); {
	case t != nil && g.facet == facet(issue.PerStatus):
		return l.scope.inCounts("status_id::text AS value, sum("+t.amount+") AS count", "status_id", t.rows, rowConditions...)
	case t == everyIssue:
		rows := g.facet.emptiness(true).rows
		if g.shown != nil {
			rows = store.SQL("? AND (facet = '' OR ?)", rows, g.shown)
		}
		return l.scope.inCounts("value, sum(issues) AS count, sum(firsts) AS firsts", "facet, value", rows, rowConditions...)
	}
	q := l.all().ColumnExpr(g.column + " AS value").GroupExpr(g.column)
	if g.join != nil {
		q.Join("LEFT JOIN ?", g.join)
	}
	return l.scope.countIn(q, "coalesce(value::text, '') AS value, count")
}

// arrange returns a list's groups in the order of values.
func (g grouping) arrange(list []*counted) (groups []*Group) {
	counts := make(map[string]int, len(list))
	for _, c := range list {
		counts[c.Value] += c.Count
		counts[""] -= c.Firsts
	}
	for _, v := range g.values {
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
	key := id.String()
	return groupValue{key, key, name}
}

func valuesOf[T any, P store.Entity[T]](ctx context.Context, tx *store.Tx, kind *store.Cached[T], name func(P) string) ([]groupValue, error) {
	set, err := kind.Read(ctx, tx)
	if err != nil {
		return nil, err
	}
	return store.Map(set.All(), func(e *T) groupValue { return identified(P(e).Identity().ID, name(e)) }), nil
}

func byOption(ctx context.Context, tx *store.Tx, ref string) (grouping, error) {
	def, err := catalog.CustomFields.Find(ctx, tx, "customFieldId", ref)
	if err != nil {
		return grouping{}, err
	}
	if !def.Type.HasOptions() {
		return grouping{}, field.Blame(fault.Invalid("customFieldId", "Issues can be counted by a select field, and %q is of type %s.", def.Name, def.Type), def.ID)
	}
	shown, err := enabled(ctx, tx, def)
	return grouping{
		facet: facet(def.ID.String()), column: "c.choice_id", shown: shown,
		join:   store.SQL("custom_field_choice AS c ON c.issue_id = i.id AND c.field_id = ? AND ?", def.ID, shown),
		values: store.Map(def.Options, func(o *catalog.Option) groupValue { return identified(o.ID, o.Name) }),
	}, err
}

func assigneesOf(ctx context.Context, tx *store.Tx, all []*counted) ([]groupValue, error) {
	users, err := user.Load(ctx, tx, store.Unique(store.Map(all, func(c *counted) store.ID { return store.ParseID(c.Value) })))
	users = slices.DeleteFunc(users, func(u *user.User) bool { return u == nil })
	slices.SortFunc(users, func(a, b *user.User) int { return cmp.Or(cmp.Compare(a.NameKey, b.NameKey), a.ID.Compare(b.ID)) })
	return store.Map(users, func(u *user.User) groupValue { return identified(u.ID, u.Name) }), err
}
