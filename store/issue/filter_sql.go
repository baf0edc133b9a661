package issue

import (
	"context"
	"fmt"
	"slices"
	"strings"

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

// rareText is how many matches of a text are worth fetching from the trigram index. A commoner text fills
// a page sooner when the list is read in its own order.
const rareText = 2000

// compiler turns a filter into a condition on the issue i.
type compiler struct {
	store.Check
	ctx context.Context
	tx  *store.Tx
	// projects is where a text is looked up in the index. With nil, each issue's text is read.
	projects []store.ID
	parts    int
}

// Condition answers a filter as a condition on the issue i, or nil where it has none. Give the projects that
// the statement covers to have text looked up in the index, or nil for a statement about a few issues.
func Condition(ctx context.Context, tx *store.Tx, filter *Filter, projects []store.ID) (store.Query, error) {
	if filter == nil {
		return nil, nil
	}
	c := &compiler{ctx: ctx, tx: tx, projects: projects}
	if conditions := c.filter("filter", filter, 1); len(conditions) > 0 {
		return join(conditions, "AND"), c.Err
	}
	return nil, c.Err
}

// narrow takes what it can of a filter into the scope, and answers the rest as a condition.
func narrow(ctx context.Context, tx *store.Tx, scope Scope, filter *Filter) (Scope, store.Query, error) {
	if filter != nil && filter.Project != nil && filter.Project.In != nil && filter.Project.IsEmpty == nil {
		c := &compiler{ctx: ctx, tx: tx}
		projects := c.resolve("filter.project", filter.Project, c.projectIDs)
		if c.Err != nil {
			return scope, nil, c.Err
		}
		scope = scope.only(func(id store.ID) bool { return slices.Contains(projects, id) })
		filter = new(*filter)
		filter.Project = nil
	}
	var projects []store.ID
	if filter != nil && scope.column != "parent_id" {
		projects = scope.Projects()
	}
	condition, err := Condition(ctx, tx, filter, projects)
	return scope, condition, err
}

// Matches answers whether each issue passes a filter.
func Matches(ctx context.Context, tx *store.Tx, ids []store.ID, filter *Filter) ([]bool, error) {
	condition, err := Condition(ctx, tx, filter, nil)
	if err != nil || condition == nil {
		return slices.Repeat([]bool{true}, len(ids)), err
	}
	counts, err := store.Counts(ctx, tx, len(ids), store.ForEach(ids,
		store.SQL("SELECT 1 AS count FROM stored_issue AS i WHERE i.id = owner.id AND ?", condition)))
	return store.Map(counts, func(n int) bool { return n > 0 }), err
}

// join answers conditions as one. None is true for AND and false for OR.
func join(conditions []store.Query, operator string) store.Query {
	if len(conditions) == 0 {
		return store.SQL(fmt.Sprint(operator == "AND"))
	}
	text := "(" + strings.Join(slices.Repeat([]string{"?"}, len(conditions)), " "+operator+" ") + ")"
	return store.SQL(text, store.Map(conditions, itself)...)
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
		c.reference(at+".project", "i.project_id", f.Project, c.projectIDs),
		c.reference(at+".type", "i.type_id", f.Type, plainIDs),
		c.reference(at+".status", "i.status_id", f.Status, plainIDs),
		c.reference(at+".assignee", "i.assignee_id", f.Assignee, c.userIDs),
		c.reference(at+".reporter", "i.reporter_id", f.Reporter, c.userIDs),
		c.reference(at+".parent", "i.parent_id", f.Parent, c.issueIDs),
		c.reference(at+".sprint", "i.sprint_id", f.Sprint, plainIDs),
		c.labels(at+".label", f.Label), c.enums(f), dates(f), c.text(at+".text", f.Text),
		c.customField(at+".customField", f.CustomField))
}

func (c *compiler) resolve(at string, f *IDFilter, ids func([]string) []store.ID) []store.ID {
	if c.AtMost(at+".in", len(f.In), maxFilterList); c.Err != nil {
		return nil
	}
	return store.Filter(ids(f.In), func(id store.ID) bool { return !id.IsZero() })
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

// among compares with one id plainly, since only then does an index give its rows in order.
func among(column string, ids []store.ID) store.Query {
	if len(ids) == 1 {
		return store.SQL(column+" = ?", ids[0])
	}
	return store.SQL(column+" = ANY(?)", ids)
}

// emptiness answers the condition that isEmpty asks for, given the one that holds where there is a value.
func emptiness(isEmpty *bool, hasValue store.Query) []store.Query {
	switch {
	case isEmpty == nil:
		return nil
	case *isEmpty:
		return []store.Query{store.SQL("NOT (?)", hasValue)}
	default:
		return []store.Query{hasValue}
	}
}

func (c *compiler) reference(at, column string, f *IDFilter, ids func([]string) []store.ID) []store.Query {
	if f == nil {
		return nil
	}
	all := emptiness(f.IsEmpty, store.SQL(column+" IS NOT NULL"))
	if f.In != nil {
		all = append(all, among(column, c.resolve(at, f, ids)))
	}
	return all
}

func (c *compiler) labels(at string, f *IDFilter) []store.Query {
	if f == nil {
		return nil
	}
	all := emptiness(f.IsEmpty, store.SQL("i.label_ids <> '{}'"))
	if f.In != nil {
		all = append(all, store.SQL("EXISTS (SELECT FROM issue_label AS l WHERE l.issue_id = i.id AND ?)", among("l.label_id", c.resolve(at, f, plainIDs))))
	}
	return all
}

func (c *compiler) enums(f *Filter) (all []store.Query) {
	if f.Priority != nil {
		all = append(all, store.SQL("i.priority = ANY(?)", store.Map(store.Unique(f.Priority), func(p Priority) int16 { return int16(p) })))
	}
	if f.StatusCategory != nil {
		statuses := catalog.Statuses.ReadChecked(c.ctx, c.tx, &c.Check)
		if c.Err != nil {
			return nil
		}
		wanted := store.Unique(f.StatusCategory)
		matching := store.Filter(statuses.All(), func(s *catalog.Status) bool { return slices.Contains(wanted, s.Category) })
		all = append(all, among("i.status_id", store.Map(matching, store.IDOf)))
	}
	return all
}

func dates(f *Filter) []store.Query {
	due := store.Deref(f.DueDate)
	return slices.Concat(
		emptiness(due.IsEmpty, store.SQL("i.due_date IS NOT NULL")), due.conditions("i.due_date", itself),
		store.Deref(f.CreatedAt).conditions("i.created_at", itself), store.Deref(f.UpdatedAt).conditions("i.updated_at", itself))
}

func (c *compiler) text(at string, text *string) []store.Query {
	if c.OptionalText(at, text, maxFilterText); store.Deref(text) == "" || c.Err != nil {
		return nil
	}
	pattern := store.Containing(*text)
	if c.projects != nil {
		ids, err := store.Values[store.ID](c.ctx, c.tx, store.SQL("SELECT issues_with_text(?, ?, ?)", pattern, c.projects, rareText+1))
		if c.Fail(err); len(ids) <= rareText {
			return []store.Query{store.SQL("i.id = ANY(?)", ids)}
		}
	}
	return []store.Query{store.SQL("EXISTS (SELECT FROM issue_text AS t WHERE t.issue_id = i.id AND t.folded LIKE ?)", pattern)}
}
