package query

import (
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/sprint"
)

// relations compiles the conditions that are on no field of the issue, but on what it is or belongs to.
func (c *compiler) relations(at string, f *issue.Filter, depth int) (all []store.Query) {
	if f.ID != nil {
		all = append(all, c.identity(at+".id", f.ID)...)
	}
	if f.Space != nil {
		all = append(all, c.space(at+".space", f.Space)...)
	}
	if f.ProjectArchived != nil {
		all = append(all, c.inProjects(func(p *project.Project) bool { return (p.ArchivedAt != nil) == *f.ProjectArchived }))
	}
	if f.SprintState != nil {
		all = append(all, c.sprintState(f.SprintState))
	}
	if f.Ancestor != nil {
		all = append(all, c.ancestor(at+".ancestor", f.Ancestor)...)
	}
	if f.Link != nil {
		all = append(all, c.link(at+".link", f.Link, depth))
	}
	if f.IsBlocked != nil {
		all = append(all, c.blocked(*f.IsBlocked))
	}
	return all
}

func (c *compiler) identity(at string, f *issue.IDFilter) []store.Query {
	all := emptiness(f.IsEmpty, store.SQL("true"), "")
	if f.In != nil {
		all = append(all, listed(c.resolve(at, f, c.issueIDs)))
	}
	return all
}

func (c *compiler) space(at string, f *issue.IDFilter) []store.Query {
	all := emptiness(f.IsEmpty, store.SQL("true"), "")
	if f.In != nil {
		spaces := c.resolve(at, f, plainIDs)
		all = append(all, c.inProjects(func(p *project.Project) bool { return slices.Contains(spaces, p.SpaceID) }))
	}
	return all
}

// inProjects returns the term that the issue is in a project that keep accepts.
func (c *compiler) inProjects(keep func(*project.Project) bool) (t term) {
	if projects := project.Projects.ReadChecked(c.ctx, c.tx, &c.Check); c.Err == nil {
		t.within = store.Map(store.Filter(projects.All(), keep), store.IDOf)
	}
	t.Query, t.onProjectOrStatus = store.SQL("coalesce(i.project_id = ANY(?), false)", t.within), true
	return t
}

func (c *compiler) sprintState(states []sprint.State) term {
	var found []*sprint.Sprint
	if sprints := sprint.Sprints.ReadChecked(c.ctx, c.tx, &c.Check); c.Err == nil {
		found = store.Filter(sprints.All(), func(s *sprint.Sprint) bool {
			return slices.Contains(states, s.State) && (c.projects == nil || slices.Contains(c.projects, s.ProjectID))
		})
	}
	ids := store.Map(found, store.IDOf)
	return term{
		Query:   among("i.sprint_id", ids),
		counter: facet(issue.PerSprint).holding(store.Map(ids, store.ID.String), false),
		within:  store.Map(found, func(s *sprint.Sprint) store.ID { return s.ProjectID }),
	}
}

func (c *compiler) ancestor(at string, f *issue.IDFilter) []store.Query {
	all := emptiness(f.IsEmpty, store.SQL("i.parent_id IS NOT NULL"), "")
	if f.In == nil {
		return all
	}
	ids := c.resolve(at, f, c.issueIDs)
	// For an equality the planner goes by statistics, and where few parents have most issues it would scan them all at every step.
	below := store.SQL(`WITH RECURSIVE tree (id, below) AS (
			SELECT unnest(?::uuid[]), false
			UNION SELECT child.id, true FROM tree, LATERAL (SELECT id FROM issue WHERE parent_id BETWEEN tree.id AND tree.id OFFSET 0) AS child)
		SELECT id FROM tree WHERE below`, ids)
	above := store.SQL(`(i.parent_id IS NOT NULL AND EXISTS (WITH RECURSIVE line (id) AS (
			SELECT i.parent_id
			UNION ALL SELECT (SELECT parent_id FROM issue WHERE id = line.id) FROM line WHERE line.id IS NOT NULL)
		SELECT FROM line WHERE id = ANY(?)))`, ids)
	t := c.related(above, below)
	t.within = c.projectsOf("i.parent_id", ids)
	return append(all, t)
}
