package issue

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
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
	if d.StatusID == d.before.StatusID {
		return
	}
	from, to := store.Deref(e.statuses.Get(d.before.StatusID)).Category, e.statuses.Get(d.StatusID).Category
	if !to.Finished() {
		d.CompletedAt = nil
	}
	if d.imported { // It brings its own times, and may be open in a sprint that has ended.
		d.StartUnknown = d.StartedAt == nil && (to == catalog.Started || to.Finished())
		return
	}
	if to == catalog.Started && d.StartedAt == nil && !d.StartUnknown {
		d.StartedAt = new(e.tx.Now())
	}
	if to.Finished() && !from.Finished() {
		d.CompletedAt = new(e.tx.Now())
	}
	// No list of open work shows a completed sprint.
	if !to.Finished() && store.Deref(e.sprints.Get(d.SprintID)).State == sprint.Completed {
		d.SprintID = store.ID{}
	}
}

// importedTime is the type of a time that follows from the history, unless an import brought it. Then it is among the first values.
var importedTime = ValueType{diff: func(_ *editor, d *draft, f *FieldDef) []change.Diff {
	if !d.imported {
		return nil
	}
	return []change.Diff{{Field: f.inHistory(), To: &change.Value{Text: get[time.Time](f, &d.state).Format(time.RFC3339Nano)}}}
}}

// everIn holds the issues of some projects that are in a status, or have been.
func everIn(status store.ID, projects []store.ID) Holding {
	return Holding{store.SQL(`id IN (SELECT id FROM stored_issue WHERE status_id = ?0 AND project_id = ANY(?1)
		UNION SELECT issue_id FROM activity WHERE kind = 'STATUS_CHANGED' AND project_id = ANY(?1) AND from_id = ?0)`, status, projects)}
}

// correctTimes gives drafts the times of starting and completing that their histories have under today's categories.
// Where the history cannot tell, a time stays as it is.
func (e *editor) correctTimes(ctx context.Context, drafts []*draft) error {
	type times struct {
		StartedAt, CompletedAt *time.Time
		MayHaveStarted         bool
	}
	derived, err := store.Related[times](ctx, e.tx, store.Map(drafts, (*draft).id),
		store.SQL("SELECT started_at, completed_at, may_have_started FROM times_in_history WHERE issue_id = owner.id"))
	for n, found := range derived {
		d, t := drafts[n], store.Deref(store.First(found))
		if t.StartedAt != nil || !t.MayHaveStarted {
			d.StartedAt = t.StartedAt
		}
		if t.CompletedAt != nil || !e.statuses.Get(d.StatusID).Category.Finished() {
			d.CompletedAt = t.CompletedAt
		}
		d.StartUnknown = t.MayHaveStarted && d.StartedAt == nil
	}
	return err
}
