package query

import (
	"cmp"
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/language"
	"github.com/docket/docket/store/project"
)

// Current is Everywhere without the archived projects, but for those that the list's filter asks for and for the issues with some keys.
func Current(ctx context.Context, tx *store.Tx, keys ...string) (Scope, error) {
	scope, err := Everywhere(ctx, tx)
	scope.current, scope.keys = true, keys
	return scope, err
}

// CurrentCondition is Condition for the issues of Current. It is never nil.
func CurrentCondition(ctx context.Context, tx *store.Tx, filter *issue.Filter, keys ...string) (store.Query, error) {
	filter, err := language.Expand(ctx, tx, "filter", cmp.Or(filter, &issue.Filter{}))
	if err != nil {
		return nil, err
	}
	c := &compiler{ctx: ctx, tx: tx, asked: askedFor{issues: keys}}
	conditions := c.filter("filter", filter, 1)
	if hidden := c.hiddenProjects(); hidden != nil {
		conditions = append(conditions, c.outside(hidden))
	}
	return join(conditions, "AND"), c.Err
}

// askedFor is what a filter asks for that may be archived.
type askedFor struct {
	archives                           bool
	projects, issues, parents, sprints []string
}

// add notes a filter's own conditions. To exclude something is not to ask for it.
func (a *askedFor) add(f *issue.Filter, negated bool) {
	if a.archives = a.archives || f.ProjectArchived != nil; negated {
		return
	}
	a.projects = append(a.projects, store.Deref(f.Project).In...)
	a.issues = append(a.issues, store.Deref(f.ID).In...)
	a.parents = append(append(a.parents, store.Deref(f.Parent).In...), store.Deref(f.Ancestor).In...)
	a.sprints = append(a.sprints, store.Deref(f.Sprint).In...)
	for _, text := range []string{store.Deref(f.Text), store.Deref(f.TextOrKey), store.Deref(f.Anywhere).Text} {
		if key := issue.ParseKey(text); key != "" {
			a.issues = append(a.issues, key)
		}
	}
}

// hiddenProjects returns the archived projects that the compiled filter does not ask for.
func (c *compiler) hiddenProjects() (hidden []store.ID) {
	projects := project.Projects.ReadChecked(c.ctx, c.tx, &c.Check)
	if c.Err != nil || c.asked.archives {
		return nil
	}
	named := store.Map(c.asked.projects, projects.Lookup)
	for _, p := range projects.All() {
		if p.ArchivedAt != nil && !slices.Contains(named, p) {
			hidden = append(hidden, p.ID)
		}
	}
	if hidden == nil {
		return nil
	}
	implied := c.impliedProjects()
	return store.Filter(hidden, func(id store.ID) bool { return !slices.Contains(implied, id) })
}

// impliedProjects returns the projects of the parents, ancestors and sprints that the compiled filter asks for.
func (c *compiler) impliedProjects() (ids []store.ID) {
	if c.asked.parents != nil {
		ids = c.projectsIn("stored_issue", c.issueIDs(c.asked.parents))
	}
	if c.asked.sprints != nil {
		ids = append(ids, c.projectsIn("sprint", plainIDs(c.asked.sprints))...)
	}
	return ids
}

// outside returns the condition that the issue is in none of some projects, or is one that the filter names.
func (c *compiler) outside(hidden []store.ID) store.Query {
	named, err := issue.IDs(c.ctx, c.tx, c.asked.issues...)
	c.Fail(err)
	return store.SQL("coalesce(i.project_id <> ALL(?) OR i.id = ANY(?), false)", hidden, named)
}

// hideArchives takes the hidden projects out of a scope. Where the filter names issues, it adds a condition instead.
func (c *compiler) hideArchives(scope Scope, conditions []store.Query) (Scope, []store.Query) {
	hidden := c.hiddenProjects()
	if hidden != nil && c.asked.issues != nil {
		return scope, append(conditions, c.outside(hidden))
	}
	return scope.only(func(id store.ID) bool { return !slices.Contains(hidden, id) }), conditions
}
