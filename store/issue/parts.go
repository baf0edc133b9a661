package issue

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
)

const (
	// partBytes is about how much text one part of an update loads and writes.
	partBytes = 1 << 20
	// memberBytes stands for a label or an option that comes or goes, with its entry in the history.
	memberBytes = 512
)

// updateInParts patches and saves drafts a part at a time, so that its memory does not grow with their texts.
func (e *editor) updateInParts(ctx context.Context, drafts []*draft, blame blame) error {
	sizes, err := e.sizes(ctx, drafts)
	if err != nil {
		return err
	}
	if err := e.family.read(ctx, e.tx, drafts); err != nil {
		return err
	}
	start, size := 0, 0
	for n := range drafts {
		if size += sizes[n]; size < partBytes || n == len(drafts)-1 {
			continue
		}
		if err := e.tx.Part(ctx, func() error { return e.updatePart(ctx, drafts, start, n+1, blame) }); err != nil {
			return err
		}
		start, size = n+1, 0
	}
	// The last part, which is usually the only one, goes with the commit.
	if err := e.updatePart(ctx, drafts, start, len(drafts), blame); err != nil {
		return err
	}
	return e.checkHierarchies(drafts, blame)
}

func (e *editor) updatePart(ctx context.Context, drafts []*draft, start, end int, blame blame) error {
	part := drafts[start:end]
	if err := e.load(ctx, part); err != nil {
		return err
	}
	for n, d := range part {
		if err := e.apply(d); err != nil {
			return blame(err, start+n)
		}
	}
	e.save(change.Change{Kind: change.IssueUpdated}, part...)
	for _, d := range part {
		d.state, d.before, d.valueDiffs = state{Issue: d.Issue}, state{Issue: d.before.Issue}, nil
	}
	return nil
}

// sizes returns about how many bytes the patch of each draft loads and writes. The drafts share their patch.
func (e *editor) sizes(ctx context.Context, drafts []*draft) (sizes []int, err error) {
	if sizes = make([]int, len(drafts)); len(drafts) < 2 {
		return sizes, nil
	}
	p := drafts[0].patch
	if p.touchesText() || p.touchesFields() {
		// PostgreSQL knows the length of a text without reading it.
		sizes, err = store.Values[int](ctx, e.tx, store.SQL(`SELECT
				coalesce((SELECT octet_length(description) FROM issue_text WHERE issue_id = owner.id AND ?), 0) +
				coalesce((SELECT sum(coalesce(octet_length(value_text), 0) + ?::integer * (1 + coalesce(jsonb_array_length(value_json), 0)))
					FROM custom_field_value WHERE issue_id = owner.id AND ?), 0)
			FROM unnest(?::uuid[]) WITH ORDINALITY AS owner (id, n) ORDER BY n`,
			p.touchesText(), memberBytes, p.touchesFields(), store.Map(drafts, (*draft).id)))
	}
	written := len(store.Deref(p.Description.Value())) + memberBytes*(len(p.AddLabelIDs)+len(p.RemoveLabelIDs))
	for _, in := range p.SetCustomFields {
		written += len(store.Deref(in.Text)) + memberBytes*(1+len(in.OptionIDs))
	}
	return store.Map(sizes, func(stored int) int { return stored + written }), err
}

// saveTree lets edit change a tree of any size, a batch at a time, and saves it.
func (e *editor) saveTree(ctx context.Context, kind change.Kind, tree []*Issue, edit func([]*draft)) error {
	return store.InBatches(ctx, e.tx, tree, func(issues []*Issue) {
		drafts := e.drafts(issues, &Patch{})
		edit(drafts)
		e.save(change.Change{Kind: kind}, drafts...)
	})
}
