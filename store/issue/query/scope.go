package query

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/board"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/sprint"
)

// Scope is the issues of some lists, before any filter. Each list is made of parts, and each part is one range
// of an index; a statement takes the first rows of every part and merges those of each list.
type Scope struct {
	lists [][]part
	// column holds each part's key, where the parts are narrower than their projects.
	column string
	trash  bool
	// current leaves out the archived projects that a filter does not ask for, but for the issues with these keys.
	current bool
	keys    []string
	// lanes are the groupings whose groups the lists are, the outermost first. laneValues are conditions that all their issues meet.
	lanes      []lane
	laneValues []store.Query
}

type part struct {
	project, key store.ID
	lane         string
}

// Everywhere is one list of the issues in all projects that the actor may read.
func Everywhere(ctx context.Context, tx *store.Tx) (Scope, error) {
	projects, err := project.Projects.Read(ctx, tx)
	if err != nil {
		return Scope{}, err
	}
	return Scope{lists: [][]part{store.Map(projects.All(), func(p *project.Project) part { return part{project: p.ID} })}}, nil
}

// InProjects is a list for each project.
func InProjects(projects []*project.Project) Scope {
	return Scope{lists: store.Map(projects, func(p *project.Project) []part { return []part{{project: p.ID}} })}
}

// InTrash is a list of each project's deleted issues.
func InTrash(projects []*project.Project) Scope {
	return Scope{lists: InProjects(projects).lists, trash: true}
}

// InColumns is a list for each column.
func InColumns(columns []*board.Column) Scope {
	return Scope{column: "status_id", lists: store.Map(columns, func(c *board.Column) []part {
		return store.Map(c.StatusIDs, func(status store.ID) part { return part{project: c.ProjectID, key: status} })
	})}
}

// InSprints is a list for each sprint.
func InSprints(sprints []*sprint.Sprint) Scope {
	return Scope{column: "sprint_id", lists: store.Map(sprints, func(s *sprint.Sprint) []part { return []part{{project: s.ProjectID, key: s.ID}} })}
}

// Under is a list of each issue's children.
func Under(parents []*issue.Issue) Scope {
	return Scope{column: "parent_id", lists: store.Map(parents, func(i *issue.Issue) []part { return []part{{project: i.ProjectID, key: i.ID}} })}
}

// only returns the scope without the projects that keep refuses.
func (s Scope) only(keep func(project store.ID) bool) Scope {
	s.lists = store.Map(s.lists, func(parts []part) []part {
		return store.Filter(parts, func(p part) bool { return keep(p.project) })
	})
	return s
}

// wide reports whether the parts are whole projects or statuses, which may hold any number of issues.
func (s Scope) wide() bool { return !s.trash && (s.column == "" || s.column == "status_id") }

// flat is a scope's parts as parallel arrays. List n holds the parts from[n] to to[n], counted from 1.
type flat struct {
	lists, from, to []int
	projects, keys  []store.ID
	// lanes is empty for lists that are no lanes.
	lanes []string
}

func (s Scope) flatten() (f flat) {
	for n, parts := range s.lists {
		f.from = append(f.from, len(f.lists)+1)
		for _, p := range parts {
			f.lists, f.projects, f.keys = append(f.lists, n+1), append(f.projects, p.project), append(f.keys, p.key)
			if s.lanes != nil {
				f.lanes = append(f.lanes, p.lane)
			}
		}
		f.to = append(f.to, len(f.lists))
	}
	return f
}

// Projects returns the ids of the projects that the scope touches.
func (s Scope) Projects() []store.ID { return store.Unique(s.flatten().projects) }

// issues starts a query for the issues i, in the trash or outside it.
func (s Scope) issues() *bun.SelectQuery {
	if s.trash {
		return issue.WithTrash(store.Select[issue.Issue]()).Where("i.deleted_at IS NOT NULL")
	}
	return store.Select[issue.Issue]()
}

// inPart limits a query to the rows i of one part.
func (s Scope) inPart(q *bun.SelectQuery) *bun.SelectQuery {
	if s.column != "" {
		q.Where("i." + s.column + " = part.key")
	}
	// A sprint or a parent is in one project. To say which would invite the planner to read all of it.
	if s.column == "" || s.wide() {
		q.Where("i.project_id = part.project_id")
	}
	return q
}

// share starts a query for one part's share of a query that covers them all. OFFSET has that one run only once,
// provided that nothing else is joined to the share.
func (s Scope) share(all *bun.SelectQuery) *bun.SelectQuery {
	q := s.inPart(store.Select[issue.Issue]().ModelTableExpr("(? OFFSET 0) AS i", all))
	if s.lanes != nil {
		all.ColumnExpr(s.laneOf() + " AS lane")
		q.Where("i.lane = part.lane")
	}
	return q
}

// aggregate computes an amount over a query that covers all parts, by part and by what else it groups by, and selects columns from that.
func (s Scope) aggregate(all *bun.SelectQuery, amount, columns string) store.Query {
	keys := "i.project_id"
	if s.column != "" {
		keys += ", i." + s.column
	}
	for _, l := range s.lanes {
		all.GroupExpr(l.column)
	}
	return store.PlanEachTime(s.eachPart(s.share(all.ColumnExpr(keys + ", " + amount + " AS amount").GroupExpr(keys)).ColumnExpr(columns)))
}

// eachPart runs a query for every part, and puts the number of the part's list before each row.
// Unless the query aggregates or has an OFFSET, the planner may make one join of them all.
func (s Scope) eachPart(q store.Query) store.Query {
	f := s.flatten()
	return store.SQL(`SELECT part.list, found.* FROM unnest(?::integer[], ?::uuid[], ?::uuid[], ?::text[]) AS part (list, project_id, key, lane),
		LATERAL (?) AS found`, f.lists, f.projects, f.keys, f.lanes, q)
}
