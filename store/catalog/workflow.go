package catalog

import (
	"cmp"
	"slices"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
)

// Workflow is a set of statuses and the steps allowed between them.
type Workflow struct {
	bun.BaseModel `bun:"table:workflow"`
	Named
	InitialStatusID store.ID
	// IsDefault marks the workflow of a new project that names none.
	IsDefault   bool
	StatusIDs   []store.ID    `bun:"status_ids,scanonly"`
	Transitions []*Transition `bun:",scanonly"`
}

// Transition is one allowed step. A zero FromID is any status of the workflow.
type Transition struct {
	FromID store.ID
	ToID   store.ID
}

// Workflows are oldest first.
var Workflows = store.NewCached[Workflow]("workflow", func(q *bun.SelectQuery) *bun.SelectQuery {
	return oldestFirst(q).ColumnExpr(`?TableColumns,
		ARRAY(SELECT status_id FROM workflow_status WHERE workflow_id = workflow.id ORDER BY position) AS status_ids,
		(SELECT json_agg(json_build_object('FromID', from_id, 'ToID', to_id) ORDER BY position)
			FROM workflow_transition WHERE workflow_id = workflow.id) AS transitions`)
})

// Has reports whether a status is part of the workflow.
func (w *Workflow) Has(status store.ID) bool { return slices.Contains(w.StatusIDs, status) }

// Reachable returns the other statuses that some path of transitions leads to, in the workflow's order.
// It is a breadth-first search.
func (w *Workflow) Reachable(from store.ID) []store.ID {
	next := make(map[store.ID][]store.ID, len(w.StatusIDs))
	for _, t := range w.Transitions {
		// A step from any status can be taken at the start, so it need not be tried again.
		source := cmp.Or(t.FromID, from)
		next[source] = append(next[source], t.ToID)
	}
	reached := map[store.ID]bool{from: true}
	for queue := []store.ID{from}; len(queue) > 0; queue = queue[1:] {
		for _, to := range next[queue[0]] {
			if !reached[to] {
				reached[to] = true
				queue = append(queue, to)
			}
		}
	}
	return store.Filter(w.StatusIDs, func(id store.ID) bool { return reached[id] && id != from })
}

// Replaced returns a copy in which one status has taken another's place and its transitions.
func (w *Workflow) Replaced(old, replacement store.ID) *Workflow {
	swap := func(id store.ID) store.ID {
		if id == old {
			return replacement
		}
		return id
	}
	replaced := *w
	replaced.InitialStatusID = swap(w.InitialStatusID)
	replaced.StatusIDs = store.Map(w.StatusIDs, swap)
	if w.Has(replacement) {
		replaced.StatusIDs = store.Filter(w.StatusIDs, func(id store.ID) bool { return id != old })
	}
	replaced.setTransitions(store.Map(w.Transitions, func(t *Transition) Transition {
		return Transition{swap(t.FromID), swap(t.ToID)}
	}))
	return &replaced
}

// setTransitions keeps each step once, and none that leads nowhere new.
func (w *Workflow) setTransitions(transitions []Transition) {
	w.Transitions = nil
	for _, t := range store.Unique(transitions) {
		if t.FromID != t.ToID {
			w.Transitions = append(w.Transitions, &t)
		}
	}
}
