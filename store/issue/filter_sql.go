package issue

import (
	"context"
	"fmt"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/user"
)

// Limits on a filter.
const (
	maxFilterDepth = 10
	maxFilterParts = 200
	maxFilterList  = 1000
	maxFilterText  = 1000
)

// compiler turns a filter into a condition on the issue i.
type compiler struct {
	store.Check
	ctx context.Context
	tx  *store.Tx
	// projects is where a text or a value is looked up in its index. With nil, each issue's own is read.
	projects []store.ID
	parts    int
}

// Condition answers a filter as a condition on the issue i, for a statement about a few issues, or nil where it has none.
func Condition(ctx context.Context, tx *store.Tx, filter *Filter) (store.Query, error) {
	if filter == nil {
		return nil, nil
	}
	c := &compiler{ctx: ctx, tx: tx}
	if conditions := c.filter("filter", filter, 1); len(conditions) > 0 {
		return join(conditions, "AND"), c.Err
	}
	return nil, c.Err
}

// narrow takes what it can of a filter into the scope, and answers the rest as conditions that all have to hold.
func narrow(ctx context.Context, tx *store.Tx, scope Scope, filter *Filter) (Scope, []store.Query, error) {
	if filter == nil {
		return scope, nil, nil
	}
	c := &compiler{ctx: ctx, tx: tx}
	if filter.Project != nil && filter.Project.In != nil && filter.Project.IsEmpty == nil {
		projects := c.resolve("filter.project", filter.Project, c.projectIDs)
		scope = scope.only(func(id store.ID) bool { return slices.Contains(projects, id) })
		filter = new(*filter)
		filter.Project = nil
	}
	if scope.column != "parent_id" {
		c.projects = scope.Projects()
	}
	conditions := c.filter("filter", filter, 1)
	for _, t := range store.Map(conditions, termOf) {
		scope = scope.only(func(id store.ID) bool { return t.within == nil || slices.Contains(t.within, id) })
	}
	return scope, conditions, c.Err
}

// Matches answers whether each issue passes a filter.
func Matches(ctx context.Context, tx *store.Tx, ids []store.ID, filter *Filter) ([]bool, error) {
	condition, err := Condition(ctx, tx, filter)
	if err != nil || condition == nil {
		return slices.Repeat([]bool{true}, len(ids)), err
	}
	counts, err := store.Counts(ctx, tx, len(ids), store.ForEach(ids,
		store.SQL("SELECT 1 AS count FROM stored_issue AS i WHERE i.id = owner.id AND ?", condition)))
	return store.Map(counts, func(n int) bool { return n > 0 }), err
}

func (c *compiler) filter(at string, f *Filter, depth int) (all []store.Query) {
	if c.parts++; depth > maxFilterDepth || c.parts > maxFilterParts {
		c.Fail(fault.New(fault.LimitExceeded, "A filter may nest %d deep and have %d parts.", maxFilterDepth, maxFilterParts).At("filter"))
	}
	if c.Err != nil {
		return nil
	}
	for n, inner := range f.And {
		all = append(all, c.filter(fmt.Sprintf("%s.and.%d", at, n), inner, depth+1)...)
	}
	if f.Or != nil {
		var options []store.Query
		for n, inner := range f.Or {
			options = append(options, join(c.filter(fmt.Sprintf("%s.or.%d", at, n), inner, depth+1), "AND"))
		}
		all = append(all, join(options, "OR"))
	}
	if f.Not != nil {
		// NOT would leave out the issues for which the inner condition is NULL.
		all = append(all, store.SQL("(? IS NOT TRUE)", join(c.filter(at+".not", f.Not, depth+1), "AND")))
	}
	return slices.Concat(all,
		placing(c.reference(at+".project", "i.project_id", "", f.Project, c.projectIDs)...),
		c.reference(at+".type", "i.type_id", PerType, f.Type, plainIDs),
		placing(c.reference(at+".status", "i.status_id", "", f.Status, plainIDs)...),
		c.reference(at+".assignee", "i.assignee_id", PerAssignee, f.Assignee, c.userIDs),
		c.reference(at+".reporter", "i.reporter_id", "", f.Reporter, c.userIDs),
		c.reference(at+".parent", "i.parent_id", "", f.Parent, c.issueIDs),
		c.reference(at+".sprint", "i.sprint_id", PerSprint, f.Sprint, plainIDs),
		c.labels(at+".label", f.Label), c.enums(f), dates(f), c.text(at+".text", f.Text),
		c.customField(at+".customField", f.CustomField))
}

func (c *compiler) resolve(at string, f *IDFilter, ids func([]string) []store.ID) []store.ID {
	if c.AtMost(at+".in", len(f.In), maxFilterList); c.Err != nil {
		return nil
	}
	return store.Unique(store.Filter(ids(f.In), func(id store.ID) bool { return !id.IsZero() }))
}

func plainIDs(refs []string) []store.ID { return store.Map(refs, store.ParseID) }

func (c *compiler) userIDs(refs []string) []store.ID {
	users, err := user.Load(c.ctx, c.tx, user.Candidates(c.tx, refs...))
	c.Fail(err)
	return store.Map(users, func(u *user.User) store.ID { return store.Deref(u).ID })
}

func (c *compiler) issueIDs(refs []string) []store.ID {
	ids, err := IDs(c.ctx, c.tx, refs...)
	c.Fail(err)
	return ids
}

func (c *compiler) projectIDs(refs []string) []store.ID {
	projects := project.Projects.ReadChecked(c.ctx, c.tx, &c.Check)
	if c.Err != nil {
		return nil
	}
	return store.Map(refs, func(ref string) store.ID { return store.Deref(projects.Lookup(ref)).ID })
}

func (c *compiler) reference(at, column string, counted Grouping, f *IDFilter, resolve func([]string) []store.ID) []store.Query {
	if f == nil {
		return nil
	}
	all := emptiness(f.IsEmpty, store.SQL(column+" IS NOT NULL"), counted)
	if f.In != nil {
		ids := c.resolve(at, f, resolve)
		all = append(all, term{Query: among(column, ids), tally: counted.holding(store.Map(ids, store.ID.String), false), within: c.homes(column, ids)})
	}
	return all
}

// homes answers the projects of some sprints or parents. Their indexes do not tell projects apart,
// so a list across projects would read all their issues once for each.
func (c *compiler) homes(column string, ids []store.ID) []store.ID {
	table := map[string]string{"i.sprint_id": "sprint", "i.parent_id": "stored_issue"}[column]
	if table == "" || len(c.projects) < 2 || c.Err != nil {
		return nil
	}
	projects, err := store.Values[store.ID](c.ctx, c.tx, store.SQL("SELECT DISTINCT project_id FROM "+table+" WHERE id = ANY(?)", ids))
	c.Fail(err)
	return projects
}

func (c *compiler) labels(at string, f *IDFilter) []store.Query {
	if f == nil {
		return nil
	}
	all := emptiness(f.IsEmpty, store.SQL("i.label_ids <> '{}'"), PerLabel)
	if f.In != nil {
		ids := c.resolve(at, f, plainIDs)
		all = append(all, c.indexedIn("issue_label", among("label_id", ids), PerLabel.holding(store.Map(ids, store.ID.String), true)))
	}
	return all
}

func (c *compiler) enums(f *Filter) (all []store.Query) {
	if f.Priority != nil {
		wanted := store.Unique(f.Priority)
		all = append(all, term{
			Query: store.SQL("i.priority = ANY(?)", store.Map(wanted, func(p Priority) int16 { return int16(p) })),
			tally: PerPriority.holding(store.Map(wanted, Priority.stored), false),
		})
	}
	if f.StatusCategory != nil {
		statuses := catalog.Statuses.ReadChecked(c.ctx, c.tx, &c.Check)
		if c.Err != nil {
			return nil
		}
		wanted := store.Unique(f.StatusCategory)
		matching := store.Filter(statuses.All(), func(s *catalog.Status) bool { return slices.Contains(wanted, s.Category) })
		all = append(all, placing(among("i.status_id", store.Map(matching, store.IDOf)))...)
	}
	return all
}

func dates(f *Filter) []store.Query {
	due := store.Deref(f.DueDate)
	return slices.Concat(
		emptiness(due.IsEmpty, store.SQL("i.due_date IS NOT NULL"), ""), due.conditions("i.due_date", itself),
		store.Deref(f.CreatedAt).conditions("i.created_at", itself), store.Deref(f.UpdatedAt).conditions("i.updated_at", itself))
}
