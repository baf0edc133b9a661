package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

// Role returns the actor's role on a space.
func (tx *Tx) Role(spaceID ID) access.Role { return tx.Actor.Spaces.On(spaceID.String()) }

// CanSee reports whether the actor has any role on a space.
func (tx *Tx) CanSee(spaceID ID) bool {
	return tx.Actor.Spaces[access.Every] != access.None || tx.Role(spaceID) != access.None
}

// Require refuses with FORBIDDEN unless the actor's role on a space includes need.
func (tx *Tx) Require(spaceID ID, need access.Role) error {
	return tx.Actor.Spaces.Require(spaceID.String(), need, "this space")
}

// QueueProjectLocks queues the locks of the projects whose ids a statement selects; locked receives those ids.
// One lock orders a project's ranks, keys, hierarchy, counts and change log. Statements queued
// after it see all that its last holder wrote.
func (tx *Tx) QueueProjectLocks(projects Query, locked *[]ID) {
	// Sorted, so that two writers never wait for each other.
	tx.queue(SQL(`SELECT id, waited FROM (SELECT DISTINCT id FROM (?) AS p (id) ORDER BY id) AS p,
		? AS waited`, projects, tx.takeLock(SQL("uuid_hash_extended(id, 0)"))), func(rows pgx.Rows) error {
		var id ID
		var waited, contended bool
		_, err := pgx.ForEachRow(rows, []any{&id, &waited}, func() error {
			*locked, contended = append(*locked, id), contended || waited
			return nil
		})
		tx.contended = tx.contended || contended
		tx.db.slots.writes.SetContended(tx.party.Tenant, contended)
		return err
	})
	tx.queueRefresh()
}

// LockProjects waits for the locks of the given projects.
func (tx *Tx) LockProjects(ctx context.Context, ids ...ID) error {
	tx.QueueProjectLocks(SQL("SELECT unnest(?::uuid[])", ids), new([]ID))
	return tx.Flush(ctx)
}

// LockSpace waits for a space's lock and then for those of its projects, whose ids it returns.
// A space with no grant is NOT_FOUND, and one with a role below need is FORBIDDEN.
func (tx *Tx) LockSpace(ctx context.Context, spaceID ID, need access.Role) ([]ID, error) {
	if spaceID.IsZero() || !tx.CanSee(spaceID) {
		return nil, fault.New(fault.NotFound, "There is no such space.")
	}
	if err := tx.Require(spaceID, need); err != nil {
		return nil, err
	}
	var projects []ID
	tx.QueueLock("space " + spaceID.String())
	tx.QueueProjectLocks(SQL("SELECT id FROM project WHERE space_id = ?", spaceID), &projects)
	err := tx.Flush(ctx)
	return projects, err
}

// QueueLock queues a lock on a name within the tenant, held until the transaction ends.
func (tx *Tx) QueueLock(name string) {
	tx.Queue(SQL("SELECT ?", tx.takeLock(tx.lockKey(name))))
}

func (tx *Tx) lockKey(name string) Query {
	return SQL("hashtextextended(?, 0)", name+" "+tx.Actor.Tenant)
}

// takeLock returns a call that fails where the lock is busy. Write then waits for it, and starts again.
func (tx *Tx) takeLock(key Query) Query {
	return SQL("take_lock(?, ?, ?)", key, tx.lockPatience.Milliseconds(), tx.db.locks.busy())
}

// queueRefresh reads the time and the configuration's version again. It is a statement of its own,
// because the one that locks sees the database from before its wait.
func (tx *Tx) queueRefresh() {
	tx.batch.Queue("SELECT "+nowAndVersion, tx.Actor.Tenant).QueryRow(func(row pgx.Row) error {
		return tx.scanNowAndVersion(row)
	})
}
