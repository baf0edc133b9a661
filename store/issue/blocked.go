package issue

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
)

// An issue is blocked while an open issue outside the trash has a link of a blocking type to it. That is never stored,
// so an operation only has to tell the issues for which it flips. Linking, unlinking and the trash tell both ends
// of every link already; this file covers a change of the source's status or of the link's type.

// Conditions on the link l. They are subqueries, so that the link is the only way to its type and its source.
var (
	ofBlockingType = store.SQL("(SELECT blocking FROM link_type WHERE id = l.type_id)")
	fromOpenIssue  = store.SQL(`EXISTS (SELECT FROM issue AS source WHERE source.id = l.source_id
		AND source.status_id = ANY (ARRAY(SELECT id FROM status WHERE category NOT IN ('DONE', 'CANCELLED'))) OFFSET 0)`)
)

// Blocks is the condition that the link l holds up its target.
var Blocks = store.SQL("(l.type_id = ANY (ARRAY(SELECT id FROM link_type WHERE blocking)) IS TRUE AND ?)", fromOpenIssue)

// IsBlocked is the condition that the issue i is blocked.
var IsBlocked = store.SQL("(i.deleted_at IS NULL AND EXISTS (SELECT FROM stored_link AS l WHERE target_id = i.id AND ? OFFSET 0))", Blocks)

// AreBlocked returns whether each issue is blocked.
func AreBlocked(ctx context.Context, tx *store.Tx, ids []store.ID) ([]bool, error) {
	counts, err := store.Counts(ctx, tx, len(ids), store.ForEach(ids, store.SQL(`SELECT 1 AS count FROM stored_link AS l
		WHERE target_id = owner.id AND ? AND EXISTS (SELECT FROM issue WHERE id = l.target_id OFFSET 0) LIMIT 1`, Blocks)))
	return store.Map(counts, func(n int) bool { return n > 0 }), err
}

// blocksNothing is the column that spares a drag the search for the issues that the issue i blocks.
var blocksNothing = store.SQL("NOT EXISTS (SELECT FROM stored_link AS l WHERE source_id = i.id AND ? OFFSET 0) AS blocks_nothing", ofBlockingType)

// flips reports whether a draft opens or finishes an issue that may block others.
func (e *editor) flips(d *draft) bool {
	finished := func(status store.ID) bool { return e.statuses.Get(status).Category.Finished() }
	return d.StatusID != d.before.StatusID && !d.BlocksNothing && d.DeletedAt == nil && finished(d.StatusID) != finished(d.before.StatusID)
}

// tellBlocked records a change for each issue that is blocked or freed by what the editor has saved.
func (e *editor) tellBlocked(ctx context.Context) error {
	if e.flipped == nil {
		return nil
	}
	targets, err := targetsUnderLock(ctx, e.tx, store.SQL("(l.source_id = ANY(?) AND ?)", store.Map(e.flipped, IDOf), ofBlockingType),
		store.Unique(store.Map(e.flipped, func(i *Issue) store.ID { return i.ProjectID })))
	tell(e.tx, targets, false)
	return err
}

// tellBlockedFrom is tellBlocked for all the issues in a status, which is a part of the projects' PROJECT_CHANGED.
func tellBlockedFrom(ctx context.Context, tx *store.Tx, status store.ID, projects []store.ID) error {
	targets, err := targetsUnderLock(ctx, tx, store.SQL("(? AND l.source_id IN (SELECT id FROM issue WHERE ?))",
		ofBlockingType, InStatus(status, projects...).where), projects)
	change.RecordProjects(tx, change.ProjectChanged, without(projectsOf(targets), projects)...)
	tell(tx, targets, true)
	return err
}

// TellBlockedBy records a change for each issue that is blocked or freed as the links of a type start or stop blocking.
// The caller holds the space's lock and has recorded PROJECT_CHANGED.
func TellBlockedBy(ctx context.Context, tx *store.Tx, linkType *catalog.LinkType) error {
	targets, err := readTargets(ctx, tx, store.SQL("(l.type_id = ? AND ?)", linkType.ID, fromOpenIssue))
	tell(tx, targets, true)
	return err
}

// target is an issue outside the trash with a link that starts or stops blocking it.
type target struct {
	ID, ProjectID store.ID
	// StaysBlocked is set where another link blocks it either way.
	StaysBlocked bool
}

// readTargets returns the targets of the links l that meet a condition.
func readTargets(ctx context.Context, tx *store.Tx, flipping store.Query) ([]*target, error) {
	return store.All[target](ctx, tx, store.PlanEachTime(store.SQL(`SELECT id, project_id,
			EXISTS (SELECT FROM stored_link AS l WHERE target_id = i.id AND NOT ?0 AND ?1 OFFSET 0) AS stays_blocked
		FROM issue AS i WHERE id = ANY (ARRAY(SELECT target_id FROM stored_link AS l WHERE ?0)) ORDER BY id`, flipping, Blocks)))
}

// targetsUnderLock is readTargets under the locks of the targets' projects. Without them, two blockers that are finished
// at once would each see the other still open. They come out of order, which cannot deadlock: a write
// gives up all its locks after a short wait, and starts again.
func targetsUnderLock(ctx context.Context, tx *store.Tx, flipping store.Query, locked []store.ID) ([]*target, error) {
	for {
		targets, err := readTargets(ctx, tx, flipping)
		missing := without(projectsOf(targets), locked)
		if err != nil || len(missing) == 0 {
			return targets, err
		}
		tx.QueueProjectLocks(store.SQL("SELECT unnest(?::uuid[])", missing), new([]store.ID))
		locked = slices.Concat(locked, missing)
	}
}

func projectsOf(targets []*target) []store.ID {
	return store.Unique(store.Map(targets, func(t *target) store.ID { return t.ProjectID }))
}

func tell(tx *store.Tx, targets []*target, bulk bool) {
	for batch := range slices.Chunk(store.Filter(targets, func(t *target) bool { return !t.StaysBlocked }), store.BatchRows) {
		change.Record(tx, store.Map(batch, func(t *target) change.Change {
			return change.Change{Kind: change.IssueUpdated, ProjectID: t.ProjectID, IssueID: t.ID, Bulk: bulk}
		})...)
	}
}
