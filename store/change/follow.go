package change

import (
	"context"

	"github.com/docket/docket/store"
)

// followBatch is the most events that a follower is given at once.
const followBatch = 500

// Event is a change as a follower gets it. After a PROJECT_CHANGED comes an ISSUE_UPDATED with the same number
// for each issue that changed with it.
type Event struct {
	Entry `bun:",extend"`

	CommentID store.ID
	// Bulk and Imported are as in Change.
	Bulk     bool `bun:",scanonly"`
	Imported bool
}

// Batch is a run of one project's events, oldest first.
type Batch struct {
	Events []*Event
	// Missed is set where changes before these left the log before the follower had read them.
	Missed bool
}

// A Follower is a feature of the server that reacts to every project's changes, after their commit and in their order.
// It keeps a cursor for each project in the database, so it needs no broker and any number of servers can run it.
type Follower struct {
	// Name is what its cursors are stored under. A new name begins at the oldest change that each log holds.
	Name string
	// Handle runs as the system in the project's tenant. What it writes in tx commits together with the cursor,
	// and so happens exactly once. After an error it gets the same events again.
	Handle func(ctx context.Context, tx *store.Tx, batch Batch) error
}

// place is a follower's cursor in one log. Part is set within a bulk change, to the last issue read or the nil UUID.
type place struct {
	Number int64
	Part   *string
}

// CatchUp handles what the follower has not seen yet, in every tenant.
func (f Follower) CatchUp(ctx context.Context, db *store.DB) error {
	return store.Sweep(ctx, db, store.SQL(`SELECT tenant, project_id FROM project_head AS h
		WHERE last_change > coalesce((SELECT number - (part IS NOT NULL)::integer FROM change_follower
			WHERE (name, project_id, tenant) = (?, h.project_id, h.tenant)), 0)`, f.Name), f.step)
}

func (f Follower) step(ctx context.Context, tx *store.Tx, project store.ID) (more bool, err error) {
	tx.Queue(store.SQL("INSERT INTO change_follower (name, project_id) SELECT ?, id FROM project WHERE id = ? ON CONFLICT DO NOTHING", f.Name, project))
	at, err := store.One[place](ctx, tx, store.SQL(
		"SELECT number, part::text FROM change_follower WHERE name = ? AND project_id = ? FOR UPDATE SKIP LOCKED", f.Name, project))
	if at == nil { // Another server has the turn.
		return false, err
	}
	events, err := at.next(ctx, tx, project)
	if err != nil {
		return false, err
	}
	more, end := len(events) == followBatch, place{Number: at.Number}
	if len(events) > 0 {
		last := events[len(events)-1]
		if end.Number = last.Number; more && (last.Bulk || last.Kind == ProjectChanged) {
			end.Part = new(last.Subject.String())
		}
		err = f.Handle(ctx, tx, Batch{Events: events, Missed: at.Number > 0 && events[0].Number > at.Number+1})
	}
	tx.Queue(store.SQL("UPDATE change_follower SET number = ?, part = ?::text::uuid WHERE name = ? AND project_id = ?", end.Number, end.Part, f.Name, project))
	return more, err
}

// next returns the events after a place.
func (p *place) next(ctx context.Context, tx *store.Tx, project store.ID) ([]*Event, error) {
	return store.All[Event](ctx, tx, store.SQL(`
		(SELECT project_id, number, kind, issue_id, comment_id, actor_id, created_at, imported, entries_at, first_entry, last_entry, false AS bulk
			FROM change WHERE project_id = ?0 AND number > ?1 ORDER BY number LIMIT ?3)
		UNION ALL
		(SELECT project_id, number, 'ISSUE_UPDATED', p.issue_id, NULL, actor_id, created_at, imported, created_at, p.first_entry, p.last_entry, true
			FROM (SELECT * FROM change_part WHERE project_id = ?0 AND (number, issue_id) > (?1, coalesce(?2::text::uuid, 'ffffffff-ffff-ffff-ffff-ffffffffffff'))
				ORDER BY number, issue_id LIMIT ?3) AS p
			JOIN change USING (project_id, number))
		ORDER BY number, bulk, issue_id LIMIT ?3`, project, p.Number, p.Part, followBatch))
}
