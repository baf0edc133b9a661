package issue

import (
	"cmp"
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/board"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue/rebalance"
	"github.com/docket/docket/store/rank"
)

// MoveInput describes a drag.
type MoveInput struct {
	ID              string
	ColumnID        *string
	AfterID         *string
	BeforeID        *string
	Patch           *Patch
	ExpectedVersion *int
}

// Moved is the outcome of a drag.
type Moved struct {
	Issue                *Issue
	FromColumn, ToColumn *board.Column
}

// Move drops a card: its column, its place and its patch change together. Only its own rank is rewritten. It needs MEMBER.
func Move(ctx context.Context, tx *store.Tx, in MoveInput) (*Moved, error) {
	patch := cmp.Or(in.Patch, &Patch{})
	if in.ColumnID != nil && patch.StatusID.IsSet() {
		return nil, fault.Invalid("patch.statusId", "Give either columnId or statusId: the column decides the status.")
	}
	ids, err := IDs(ctx, tx, in.ID, store.Deref(in.AfterID), store.Deref(in.BeforeID))
	if err != nil {
		return nil, err
	}
	// The locks and everything that a drag reads share one round trip.
	locked := locking{ids: ids[:1]}.queue(tx)
	drop := queueDrop(tx, ids[0], ids[1], ids[2])
	issues, err := locked(ctx)
	if err != nil {
		return nil, err
	}
	moved := &Moved{Issue: issues[0]}
	if err := writable(ctx, tx, moved.Issue, Ref{"id", in.ID}); err != nil {
		return nil, err
	}
	if err := moved.Issue.checkVersion(in.ExpectedVersion); err != nil {
		return nil, err
	}

	e, err := newEditor(ctx, tx)
	if err != nil {
		return nil, err
	}
	d := e.draft(moved.Issue, patch)
	if in.ColumnID != nil {
		if moved.FromColumn, moved.ToColumn, err = e.enterColumn(ctx, d, *in.ColumnID); err != nil {
			return nil, err
		}
	}
	if err := e.edit(ctx, []*draft{d}, underPatch); err != nil {
		return nil, err
	}
	if err := drop.place(ctx, d, moved.ToColumn); err != nil {
		return nil, err
	}
	e.save(change.Change{Kind: change.IssueMoved}, d)
	return moved, e.tellBlocked(ctx)
}

func (e *editor) enterColumn(ctx context.Context, d *draft, ref string) (from, to *board.Column, err error) {
	columns, err := board.Columns.Read(ctx, e.tx)
	if err != nil {
		return nil, nil, err
	}
	if to, err = columns.Find("columnId", ref); err != nil {
		return nil, nil, err
	}
	if to.ProjectID != d.ProjectID {
		return nil, nil, fault.Invalid("columnId", "The column %q is on a board of another project than %s.", to.Name, d.Key)
	}
	from = board.Showing(columns.Of(to.BoardID), d.StatusID)
	if !to.Shows(d.StatusID) {
		err = e.checkPath(d, "columnId", e.statuses.Get(to.PrimaryStatusID))
		d.StatusID = to.PrimaryStatusID
	}
	return from, to, err
}

// drop is the place that a card was let go at.
type drop struct {
	tx                  *store.Tx
	card, after, before store.ID
	// gaps holds the one below the card above, and then the one above the card below, where those cards still exist.
	gaps []*gap
}

// gap is the room between an anchor and its neighbour in the whole project, hidden and deleted issues included.
type gap struct {
	Head               head `bun:"embed:"`
	StatusID, SprintID store.ID
	Low, High          string
}

func queueDrop(tx *store.Tx, card, after, before store.ID) *drop {
	d := &drop{tx: tx, card: card, after: after, before: before}
	d.queueGaps()
	return d
}

func (d *drop) queueGaps() {
	d.gaps = nil
	const neighbour = "coalesce((SELECT rank FROM stored_issue WHERE project_id = a.project_id AND id <> ?0 AND "
	queue := func(anchor store.ID, bounds string) {
		if !anchor.IsZero() && anchor != d.card {
			store.QueueAll(d.tx, &d.gaps, store.SQL(`SELECT `+headColumns+`, status_id, sprint_id, `+bounds+`
				FROM issue a JOIN project_head USING (project_id) WHERE id = ?1`, d.card, anchor))
		}
	}
	queue(d.after, "rank AS low, "+neighbour+"rank > a.rank ORDER BY rank LIMIT 1), '') AS high")
	queue(d.before, "rank AS high, "+neighbour+"rank < a.rank ORDER BY rank DESC LIMIT 1), '') AS low")
}

// place gives the card a rank in the first gap whose anchor is still in the list that it was dropped into.
func (d *drop) place(ctx context.Context, card *draft, column *board.Column) error {
	g := store.First(store.Filter(d.gaps, func(g *gap) bool {
		return g.Head.ProjectID == card.ProjectID && (column == nil || column.Shows(g.StatusID)) &&
			(!card.patch.SprintID.IsSet() || g.SprintID == card.SprintID)
	}))
	if g == nil || g.Low < card.Rank && (card.Rank < g.High || g.High == "") {
		return nil
	}
	if newRank := g.Head.ranks().Between(g.Low, g.High); len(newRank) <= rank.Max {
		card.Rank = newRank
		g.Head.watch(d.tx, newRank)
		return nil
	}

	// The drags have outrun the background rebalance.
	if err := rebalance.Now(ctx, d.tx, card.ProjectID); err != nil {
		return err
	}
	d.queueGaps()
	var err error
	if card.Rank, err = store.Value[string](ctx, d.tx, store.SQL("SELECT rank FROM issue WHERE id = ?", card.ID)); err != nil {
		return err
	}
	card.before.Rank = card.Rank
	return d.place(ctx, card, column)
}
