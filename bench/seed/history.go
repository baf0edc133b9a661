package seed

import (
	"slices"
	"strings"
	"time"

	"github.com/docket/docket/store"
)

// entry is a row of history. A text value has a name and no id.
type entry struct {
	kind, field string
	from, to    Named
}

func changed(field string, from, to Named) entry { return entry{"FIELD_CHANGED", field, from, to} }

// edits returns changes that lead to an issue's present values. Some values were there from the start, and have no entry.
func (g *generator) edits(status, sprint, assignee Named, description string) (all []entry) {
	if description != "" && g.chance(0.1) {
		all = append(all, changed("Description", Named{Name: g.sentence(10)}, Named{Name: description}))
	}
	if !assignee.ID.IsZero() && g.chance(0.4) {
		all = append(all, changed("Assignee", Named{}, assignee))
	}
	if !sprint.ID.IsZero() && g.chance(0.8) {
		all = append(all, changed("Sprint", Named{}, sprint))
	}
	path := []string{"Backlog", status.Name}
	if slices.Contains([]string{"Code Review", "QA Review", "Done"}, status.Name) {
		path = []string{"Backlog", "In Progress", status.Name}
	}
	if status.Name == "Done" && g.chance(0.05) {
		path = append(path, "In Progress", "Done")
	}
	for n, name := range path[1:] {
		if statuses := g.project.Space.Statuses; name != path[n] {
			all = append(all, entry{kind: "STATUS_CHANGED", from: statuses.Get(path[n]), to: statuses.Get(name)})
		}
	}
	return all
}

// history records an issue's creation, spreads its edits up to its last update, and returns their number.
func (g *generator) history(issue, actor store.ID, created, updated time.Time, edits []entry) int {
	g.record(issue, created, actor, entry{kind: "CREATED"})
	for n, e := range edits {
		g.record(issue, created.Add(updated.Sub(created)/time.Duration(len(edits))*time.Duration(n+1)), actor, e)
	}
	return len(edits)
}

func (g *generator) record(issue store.ID, at time.Time, actor store.ID, e entry) {
	text := func(n Named) any {
		if n.ID.IsZero() && n.Name == "" {
			return nil
		}
		return n.Name
	}
	g.add("activity", issue, at, idAt(at), e.kind, text(Named{Name: strings.ToLower(e.field)}), text(Named{Name: e.field}),
		e.from.ID, text(e.from), e.to.ID, text(e.to), actor)
}
