package query

import (
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/language"
	"github.com/docket/docket/store/project"
)

// reference compiles a condition on a column of ids.
func (c *compiler) reference(at string, field *issue.FieldDef, f *issue.IDFilter) []store.Query {
	column, counted := "i."+field.Column, facet(field.Grouping)
	all := emptiness(f.IsEmpty, store.SQL(column+" IS NOT NULL"), counted)
	if f.In != nil {
		ids := c.resolve(at, f, c.idsOf(at, field.Type.Refers))
		all = append(all, term{Query: among(column, ids), counter: counted.holding(store.Map(ids, store.ID.String), false), within: c.projectsOf(column, ids)})
	}
	if column == "i.project_id" || column == "i.status_id" {
		return onProjectOrStatus(all...)
	}
	return all
}

// projectsOf returns the projects of some sprints or parents. Their indexes do not tell projects apart,
// so a list across projects would read all their issues once for each.
func (c *compiler) projectsOf(column string, ids []store.ID) []store.ID {
	table := map[string]string{"i.sprint_id": "sprint", "i.parent_id": "stored_issue"}[column]
	if table == "" || len(c.projects) < 2 || c.Err != nil {
		return nil
	}
	return c.projectsIn(table, ids)
}

// projectsIn returns the projects of some rows of a table.
func (c *compiler) projectsIn(table string, ids []store.ID) []store.ID {
	projects, err := store.Values[store.ID](c.ctx, c.tx, store.SQL("SELECT DISTINCT project_id FROM "+table+" WHERE id = ANY(?)", ids))
	c.Fail(err)
	return projects
}

func (c *compiler) labels(at string, f *issue.IDFilter) []store.Query {
	const counted = facet(issue.PerLabel)
	all := emptiness(f.IsEmpty, store.SQL("i.label_ids <> '{}'"), counted)
	if f.In != nil {
		ids := c.resolve(at, f, plainIDs)
		all = append(all, c.indexedIn("issue_label", among("label_id", ids), counted.holding(store.Map(ids, store.ID.String), true)))
	}
	return all
}

// idsOf returns the function that turns clients' names for a kind of thing into ids.
func (c *compiler) idsOf(at string, kind issue.Referent) func([]string) []store.ID {
	switch kind {
	case issue.ToPerson:
		return c.userIDs(at)
	case issue.ToIssue:
		return c.issueIDs
	case issue.ToProject:
		return c.projectIDs
	default:
		return plainIDs
	}
}

func (c *compiler) resolve(at string, f *issue.IDFilter, ids func([]string) []store.ID) []store.ID {
	if c.AtMost(at+".in", len(f.In), MaxFilterList); c.Err != nil {
		return nil
	}
	return store.Unique(store.Filter(ids(f.In), func(id store.ID) bool { return !id.IsZero() }))
}

func plainIDs(refs []string) []store.ID { return store.Map(refs, store.ParseID) }

func (c *compiler) userIDs(at string) func([]string) []store.ID {
	return func(refs []string) []store.ID {
		ids, err := language.People(c.ctx, c.tx, at, refs)
		c.Fail(err)
		return ids
	}
}

func (c *compiler) issueIDs(refs []string) []store.ID {
	ids, err := issue.IDs(c.ctx, c.tx, refs...)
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
