package issue

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/project"
)

// CreateInput describes a new issue.
type CreateInput struct {
	// ID, where the client chooses it, makes a retry answer the issue that the first try made.
	ID           *string
	ProjectID    string
	Title        string
	Description  *string
	TypeID       *string
	StatusID     *string
	Priority     *Priority
	AssigneeID   *string
	LabelIDs     []string
	StartDate    *store.Date
	DueDate      *store.Date
	Estimate     *float64
	SprintID     *string
	ParentID     *string
	CustomFields []*field.Input

	// Origin is for issues that come from elsewhere. No GraphQL input sets it.
	Origin *Origin
}

// Origin is the past of an issue that comes from elsewhere; a zero field gets its usual value. Such an issue
// need not have the required custom fields, and may start in any status of the workflow and in a completed sprint.
type Origin struct {
	Number     int
	ReporterID store.ID
	CreatedAt  time.Time
	UpdatedAt  time.Time
	// Imported marks an issue that is not new, only new here. StartedAt and CompletedAt are then nil where unknown.
	Imported               bool
	StartedAt, CompletedAt *time.Time
}

// Create adds an issue at the end of its project's order. It needs MEMBER.
func Create(ctx context.Context, tx *store.Tx, in CreateInput) (*Issue, error) {
	issues, err := create(ctx, tx, []*CreateInput{&in}, func(err error, _ int) error { return err })
	return store.First(issues), err
}

// CreateManyInput holds up to store.MaxBatch new issues. One may name another as its parent, by its chosen id.
type CreateManyInput struct{ Issues []*CreateInput }

// CreateMany is Create for several issues, in the order given.
func CreateMany(ctx context.Context, tx *store.Tx, in CreateManyInput) ([]*Issue, error) {
	var check store.Check
	if check.AtMost("issues", len(in.Issues), store.MaxBatch); check.Err != nil {
		return nil, check.Err
	}
	return create(ctx, tx, in.Issues, func(err error, n int) error { return fault.Under(err, "issues", n) })
}

// blame says which item of a batch an error is about.
type blame func(err error, n int) error

func create(ctx context.Context, tx *store.Tx, inputs []*CreateInput, blame blame) ([]*Issue, error) {
	e, heads, err := lockTargets(ctx, tx, inputs, blame)
	if err != nil {
		return nil, err
	}
	issues, ids, err := findRetries(ctx, e, inputs, blame)
	if err != nil {
		return nil, err
	}

	var drafts []*draft
	var places []int
	for n, in := range inputs {
		if issues[n] == nil {
			p := e.projects.Lookup(in.ProjectID)
			d := e.newDraft(ids[n], p, heads[p.ID], in)
			issues[n], drafts, places = d.Issue, append(drafts, d), append(places, n)
		}
	}
	if err := e.edit(ctx, drafts, func(err error, n int) error { return blame(err, places[n]) }); err != nil {
		return nil, err
	}
	e.insert(drafts, heads)
	return issues, nil
}

// lockTargets locks the projects that the inputs name, and reads their ends.
func lockTargets(ctx context.Context, tx *store.Tx, inputs []*CreateInput, blame blame) (*editor, map[store.ID]*head, error) {
	targets := func() ([]store.ID, error) {
		projects, err := project.Projects.Read(ctx, tx)
		if err != nil {
			return nil, err
		}
		ids := make([]store.ID, len(inputs))
		for n, in := range inputs {
			p, err := projects.Find("projectId", in.ProjectID)
			if err == nil {
				err = p.Writable(tx, access.Member)
			}
			if err != nil {
				return nil, blame(err, n)
			}
			ids[n] = p.ID
		}
		return store.Unique(ids), nil
	}
	ids, err := targets()
	if err != nil {
		return nil, nil, err
	}
	tx.QueueProjectLocks(store.SQL("SELECT unnest(?::uuid[])", ids), new([]store.ID))
	heads, err := readHeads(ctx, tx, ids...)
	if err != nil {
		return nil, nil, err
	}
	// A project may have been archived or deleted during the wait.
	if locked, err := targets(); err != nil || !slices.Equal(locked, ids) {
		return nil, nil, cmp.Or(err, store.ErrRetry)
	}
	e, err := newEditor(ctx, tx)
	return e, heads, err
}

// findRetries returns each input's id, and the issue that an earlier try of the same input made.
func findRetries(ctx context.Context, e *editor, inputs []*CreateInput, blame blame) (made []*Issue, ids []store.ID, err error) {
	made, ids = make([]*Issue, len(inputs)), make([]store.ID, len(inputs))
	for n, in := range inputs {
		if ids[n], err = store.ChosenID(in.ID); err != nil {
			return nil, nil, blame(err, n)
		}
		if slices.Contains(ids[:n], ids[n]) {
			return nil, nil, blame(store.IDTaken(ids[n]), n)
		}
	}
	if !slices.ContainsFunc(inputs, func(in *CreateInput) bool { return in.ID != nil }) {
		return made, ids, nil
	}
	kinds, err := store.KindsOf(ctx, e.tx, ids)
	if err != nil || !slices.ContainsFunc(kinds, func(kind string) bool { return kind != "" }) {
		return made, ids, err
	}

	// The same caller asked for it in the same project, whatever has become of the issue since.
	keys := store.Map(inputs, func(in *CreateInput) string { return e.projects.Lookup(in.ProjectID).Key })
	found, err := store.Related[Issue](ctx, e.tx, ids, WithTrash(store.Select[Issue]()).Where("id = owner.id").
		Where("EXISTS (SELECT FROM issue_key k WHERE issue_id = i.id AND split_part(k.key, '-', 1) = (?::text[])[owner.n])", store.Bind(keys)))
	if err != nil {
		return nil, nil, err
	}
	for n, in := range inputs {
		made[n] = store.First(found[n])
		if kinds[n] != "" && (made[n] == nil || in.Origin == nil && made[n].ReporterID != e.tx.UserID()) {
			return nil, nil, blame(store.IDTaken(ids[n]), n)
		}
	}
	return made, ids, nil
}

func (e *editor) newDraft(id store.ID, p *project.Project, h *head, in *CreateInput) *draft {
	origin := store.Deref(in.Origin)
	i := &Issue{
		ID: id, SpaceID: p.SpaceID, ProjectID: p.ID, StatusID: e.workflows.Get(p.WorkflowID).InitialStatusID,
		ReporterID: cmp.Or(origin.ReporterID, e.tx.UserID()), CreatedAt: cmp.Or(origin.CreatedAt, e.tx.Now()),
	}
	i.Revision = change.Revision{Version: 1, EditedVersion: 1, UpdatedAt: cmp.Or(origin.UpdatedAt, i.CreatedAt)}
	i.StartedAt, i.CompletedAt = origin.StartedAt, origin.CompletedAt
	h.append(i, p, origin.Number)
	for _, t := range e.types.Of(p.SpaceID) {
		if t.IsDefault {
			i.TypeID = t.ID
		}
	}
	patch := &Patch{}
	for _, f := range Fields {
		if f.Type.create != nil {
			f.Type.create(f, in, patch)
		}
	}
	return &draft{
		state: state{Issue: i}, before: state{Issue: &Issue{}}, project: p, patch: patch,
		isNew: true, exempt: in.Origin != nil, imported: origin.Imported,
	}
}

// checkNew refuses a new issue that lacks what every new issue needs.
func (e *editor) checkNew(d *draft) error {
	switch {
	case d.TypeID.IsZero():
		return fault.Invalid("typeId", "The space has no default issue type: name one.")
	case d.exempt:
		return nil
	default:
		return e.checkRequired(d)
	}
}
