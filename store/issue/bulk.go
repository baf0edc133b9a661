package issue

import (
	"context"
	"slices"
	"sync"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/sprint"
)

// The functions here change any number of issues, deleted ones too, when something that they refer to changes or goes away.
// The caller holds their projects' locks and has recorded PROJECT_CHANGED.

// rewriteBatches lets edit change the held issues, a batch at a time, and saves them.
func (h Holding) rewriteBatches(ctx context.Context, tx *store.Tx, edit func(*editor, []*draft) error) error {
	// The catalogs are read only where there are issues, since a transaction that changes one cannot use the cache.
	editorOnce := sync.OnceValues(func() (*editor, error) { return newEditor(ctx, tx) })
	return store.Batches(ctx, tx, store.Select[Issue]().Apply(WithTrash).Where("?", h.where), func(issues []*Issue) error {
		e, err := editorOnce()
		if err != nil {
			return err
		}
		drafts := e.drafts(issues, &Patch{})
		if err := edit(e, drafts); err != nil {
			return err
		}
		e.save(change.Change{Kind: change.IssueUpdated, Bulk: true}, drafts...)
		return nil
	})
}

// rewrite is rewriteBatches for an edit that reads nothing.
func (h Holding) rewrite(ctx context.Context, tx *store.Tx, edit func(*Issue)) error {
	return h.rewriteBatches(ctx, tx, func(_ *editor, drafts []*draft) error {
		for _, d := range drafts {
			edit(d.Issue)
		}
		return nil
	})
}

// ReplaceStatus puts the issues of some projects that are in one status in another, whatever their workflow's transitions.
func ReplaceStatus(ctx context.Context, tx *store.Tx, from, to *catalog.Status, projects ...store.ID) error {
	if from.Category.Finished() != to.Category.Finished() {
		if err := tellBlockedFrom(ctx, tx, from.ID, projects); err != nil {
			return err
		}
	}
	return InStatus(from.ID, projects...).rewrite(ctx, tx, func(i *Issue) { i.StatusID = to.ID })
}

// Recategorize follows a status's move out of a category. That corrects what the status means, so the issues that are
// or have been in it get their times from their history again. Changing it back undoes that.
func Recategorize(ctx context.Context, tx *store.Tx, status *catalog.Status, from catalog.Category, projects ...store.ID) error {
	if from.Finished() != status.Category.Finished() {
		if err := tellBlockedFrom(ctx, tx, status.ID, projects); err != nil {
			return err
		}
	}
	return everIn(status.ID, projects).rewriteBatches(ctx, tx, func(e *editor, drafts []*draft) error { return e.correctTimes(ctx, drafts) })
}

// ReplaceType gives the issues of one type another. Their parents stay.
func ReplaceType(ctx context.Context, tx *store.Tx, from, to *catalog.IssueType) error {
	return OfType(from.ID).rewrite(ctx, tx, func(i *Issue) { i.TypeID = to.ID })
}

// ReplaceLabel takes a label off every issue and, unless to is nil, puts another on those that lack it.
func ReplaceLabel(ctx context.Context, tx *store.Tx, from, to *catalog.Label) error {
	return WithLabel(from.ID).rewrite(ctx, tx, func(i *Issue) { i.LabelIDs = replaced(i.LabelIDs, from.ID, store.Deref(to).ID) })
}

// replaced returns a set with one member in another's place, or with that one gone where to is zero or already there.
func replaced(ids []store.ID, from, to store.ID) []store.ID {
	if to.IsZero() || slices.Contains(ids, to) {
		return without(ids, []store.ID{from})
	}
	ids = slices.Clone(ids)
	ids[slices.Index(ids, from)] = to
	return ids
}

// ReplaceOption puts one option of a select field in another's place in every value. def is the field as it will be.
func ReplaceOption(ctx context.Context, tx *store.Tx, def *catalog.CustomField, from, to *catalog.Option, dropped []*catalog.Option) error {
	// The history names options that are going, and a value may hold others of them until their turn comes.
	named := *def
	named.Options = slices.Concat(def.Options, dropped)
	return WithOption(from.ID).rewriteBatches(ctx, tx, func(e *editor, drafts []*draft) error {
		values, err := store.Related[field.Value](ctx, tx, store.Map(drafts, (*draft).id),
			store.Select[field.Value]().Where("issue_id = owner.id AND (field_id = ?) IS TRUE", def.ID))
		for n, all := range values {
			d := drafts[n]
			d.loadValues(all)
			e.setValue(d, &named, field.Choosing(def, replaced(d.value(def.ID).Choices(def.Type), from.ID, to.ID)))
		}
		return err
	})
}

// LeaveSprint moves a sprint's issues, except those in the given statuses, to another sprint or with nil to the backlog.
func LeaveSprint(ctx context.Context, tx *store.Tx, from, to *sprint.Sprint, except ...store.ID) error {
	leaving := Holding{store.SQL("sprint_id = ? AND status_id <> ALL (?)", from.ID, except)}
	return leaving.rewrite(ctx, tx, func(i *Issue) { i.SprintID = store.Deref(to).ID })
}
