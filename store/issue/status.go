package issue

import (
	"slices"
	"strings"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/sprint"
)

// checkPath refuses a status that no path of the draft's workflow leads to. The statuses on the way leave no trace.
func (e *editor) checkPath(d *draft, inputField string, to *catalog.Status) error {
	if d.StatusID == to.ID {
		return nil
	}
	workflow := e.workflows.Get(d.project.WorkflowID)
	reachable := workflow.Reachable(d.StatusID)
	if slices.Contains(reachable, to.ID) || d.exempt && workflow.Has(to.ID) {
		return nil
	}
	from := e.statuses.Get(d.StatusID)
	options := "It can reach no other status."
	if len(reachable) > 0 {
		options = "It can reach " + strings.Join(store.Map(e.statuses.GetAll(reachable), catalog.NameOf), ", ") + "."
	}
	return fault.New(fault.NoTransitionPath, "The workflow has no path from %s to %s. %s", from.Name, to.Name, options).
		At(inputField).With("reachableStatusIds", store.Map(reachable, store.ID.String))
}

// followStatus applies what a draft's new status means for its other fields.
func (e *editor) followStatus(d *draft) {
	switch {
	case d.StatusID == d.before.StatusID:
	case !d.imported:
		e.followCategory(d, store.Deref(e.statuses.Get(d.before.StatusID)).Category, new(e.tx.Now()))
	// An imported issue brings its own times, and may be open in a sprint that has ended.
	case !e.statuses.Get(d.StatusID).Category.Finished():
		d.CompletedAt = nil
	}
}

// followCategory is followStatus for a draft that left a category at some time, which is nil where it is unknown.
func (e *editor) followCategory(d *draft, from catalog.Category, at *time.Time) {
	to := e.statuses.Get(d.StatusID).Category
	if to == catalog.Started && from != catalog.Started && (d.StartedAt == nil || at != nil && at.Before(*d.StartedAt)) {
		d.StartedAt = at
	}
	switch {
	case !to.Finished():
		d.CompletedAt = nil
		// No list of open work shows a completed sprint.
		if store.Deref(e.sprints.Get(d.SprintID)).State == sprint.Completed {
			d.SprintID = store.ID{}
		}
	case !from.Finished():
		d.CompletedAt = at
	}
}
