package catalog

import (
	"context"
	"fmt"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

const maxTransitions = 5000

// TransitionInput describes a step. No FromID is any status.
type TransitionInput struct {
	FromID *string
	ToID   string
}

// CreateWorkflowInput describes a new workflow.
type CreateWorkflowInput struct {
	SpaceID         string
	Name            string
	StatusIDs       []string
	InitialStatusID string
	Transitions     []*TransitionInput
}

// CreateWorkflow adds a workflow to a space. It needs ADMIN.
func CreateWorkflow(ctx context.Context, tx *store.Tx, in CreateWorkflowInput) (*Workflow, error) {
	space, err := Lock(ctx, tx, in.SpaceID, access.Admin)
	if err != nil {
		return nil, err
	}
	workflow := &Workflow{Named: named(space, "")}
	return PatchWorkflow(ctx, tx, workflow, WorkflowPatch{
		Name: &in.Name, StatusIDs: in.StatusIDs, InitialStatusID: &in.InitialStatusID, Transitions: in.Transitions,
	})
}

// WorkflowPatch holds what is to change in a workflow. A nil list stays as it is.
type WorkflowPatch struct {
	Name            *string
	StatusIDs       []string
	InitialStatusID *string
	Transitions     []*TransitionInput
	MakeDefault     bool
}

// PatchWorkflow changes and queues a workflow that Edit returned. The caller sees to what used the statuses that it drops.
func PatchWorkflow(ctx context.Context, tx *store.Tx, w *Workflow, patch WorkflowPatch) (*Workflow, error) {
	statuses, err := Statuses.Read(ctx, tx)
	if err != nil {
		return nil, err
	}
	var check store.Check
	check.PatchName("name", &w.Name, patch.Name)
	check.AtMost("statusIds", len(patch.StatusIDs), store.MaxBatch)
	check.AtMost("transitions", len(patch.Transitions), maxTransitions)
	if check.Err != nil {
		return nil, check.Err
	}
	if patch.StatusIDs != nil {
		if w.StatusIDs, err = statuses.FindIDsIn(w.SpaceID, "statusIds", patch.StatusIDs); err != nil {
			return nil, err
		}
	}

	member := func(field, ref string) store.ID {
		status, err := statuses.FindIn(w.SpaceID, field, ref)
		if check.Fail(err); err == nil && !w.Has(status.ID) {
			check.Fail(fault.Invalid(field, "The status %q is not among the workflow's statuses.", status.Name))
		}
		return store.Deref(status).ID
	}
	if patch.InitialStatusID == nil {
		if !w.Has(w.InitialStatusID) {
			return nil, fault.Invalid("initialStatusId", "The workflow would drop its initial status %q. Name another.", statuses.Get(w.InitialStatusID).Name)
		}
		patch.InitialStatusID = new(w.InitialStatusID.String())
	}
	w.InitialStatusID = member("initialStatusId", *patch.InitialStatusID)

	var transitions []Transition
	for _, t := range w.Transitions {
		if patch.Transitions == nil && w.Has(t.ToID) && (t.FromID.IsZero() || w.Has(t.FromID)) {
			transitions = append(transitions, *t)
		}
	}
	for i, in := range patch.Transitions {
		t := Transition{ToID: member(fmt.Sprintf("transitions.%d.toId", i), in.ToID)}
		if in.FromID != nil {
			t.FromID = member(fmt.Sprintf("transitions.%d.fromId", i), *in.FromID)
		}
		transitions = append(transitions, t)
	}
	w.setTransitions(transitions)
	if check.Err != nil {
		return nil, check.Err
	}
	if patch.MakeDefault {
		makeDefault(tx, "workflow", w.SpaceID)
		w.IsDefault = true
	}
	return SaveWorkflow(ctx, tx, w)
}

// SaveWorkflow queues a workflow with its statuses and transitions, under the space's lock.
func SaveWorkflow(ctx context.Context, tx *store.Tx, w *Workflow) (*Workflow, error) {
	if _, err := save(ctx, tx, Workflows, w, nil); err != nil {
		return nil, err
	}
	from := store.Map(w.Transitions, func(t *Transition) store.ID { return t.FromID })
	to := store.Map(w.Transitions, func(t *Transition) store.ID { return t.ToID })
	tx.Queue(store.Bun.NewDelete().Table("workflow_status").Where("workflow_id = ?", w.ID))
	tx.Queue(store.SQL(`INSERT INTO workflow_status (workflow_id, space_id, status_id, position)
		SELECT ?::uuid, ?::uuid, * FROM unnest(?::uuid[]) WITH ORDINALITY`, w.ID, w.SpaceID, w.StatusIDs))
	tx.Queue(store.SQL(`INSERT INTO workflow_transition (workflow_id, from_id, to_id, position)
		SELECT ?::uuid, * FROM unnest(?::uuid[], ?::uuid[]) WITH ORDINALITY`, w.ID, from, to))
	return w, nil
}
