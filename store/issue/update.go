package issue

import (
	"context"
	"errors"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

// UpdateInput holds a patch for one issue.
type UpdateInput struct {
	ID              string
	Patch           *Patch
	ExpectedVersion *int
}

// Update patches an issue. A patch that changes nothing writes nothing. It needs MEMBER.
func Update(ctx context.Context, tx *store.Tx, in UpdateInput) (*Issue, error) {
	i, err := LockOne(ctx, tx, "id", in.ID)
	if err != nil {
		return nil, err
	}
	if err := i.checkVersion(in.ExpectedVersion); err != nil {
		return nil, err
	}
	return i, update(ctx, tx, []*Issue{i}, in.Patch, underPatch)
}

// UpdateManyInput holds one patch for up to store.MaxBatch issues.
type UpdateManyInput struct {
	IDs   []string
	Patch *Patch
}

// UpdateMany is Update for several issues. A refusal names the issue at fault.
func UpdateMany(ctx context.Context, tx *store.Tx, in UpdateManyInput) ([]*Issue, error) {
	var check store.Check
	if check.AtMost("ids", len(in.IDs), store.MaxBatch); check.Err != nil {
		return nil, check.Err
	}
	ids, err := IDs(ctx, tx, in.IDs...)
	if err != nil {
		return nil, err
	}
	issues, err := locking{ids: ids}.queue(tx)(ctx)
	if err != nil {
		return nil, err
	}
	for n, i := range issues {
		if err := writable(ctx, tx, i, Ref{Value: in.IDs[n]}); err != nil {
			return nil, fault.Under(naming(i, err), "ids", n)
		}
	}
	issues = store.Unique(issues)
	return issues, update(ctx, tx, issues, in.Patch, func(err error, n int) error { return underPatch(naming(issues[n], err), n) })
}

// naming has a refusal say which issue it is about, where there is one.
func naming(i *Issue, err error) error {
	f, ok := errors.AsType[*fault.Error](err)
	if !ok || i == nil {
		return err
	}
	f = f.With("issueId", i.ID.String()).With("issueKey", i.Key)
	f.Message = i.Key + ": " + f.Message
	return f
}

func underPatch(err error, _ int) error { return fault.Under(err, "patch") }

func update(ctx context.Context, tx *store.Tx, issues []*Issue, patch *Patch, blame blame) error {
	e, err := newEditor(ctx, tx)
	if err != nil {
		return err
	}
	if err := e.updateInParts(ctx, e.drafts(issues, patch), blame); err != nil {
		return err
	}
	return e.tellBlocked(ctx)
}

// edit applies each draft's patch, and then checks the outcome.
func (e *editor) edit(ctx context.Context, drafts []*draft, blame blame) error {
	if err := e.prepare(ctx, drafts); err != nil {
		return err
	}
	for n, d := range drafts {
		err := e.apply(d)
		if err == nil && d.isNew {
			err = e.checkNew(d)
		}
		if err != nil {
			return blame(err, n)
		}
	}
	return e.checkHierarchies(drafts, blame)
}

func (i *Issue) checkVersion(expected *int) error {
	if expected == nil || i.EditedVersion <= *expected && *expected <= i.Version {
		return nil
	}
	return fault.New(fault.VersionConflict, "%s is at version %d, not %d. Load it again.", i.Key, i.Version, *expected).
		At("expectedVersion").With("version", i.Version)
}
