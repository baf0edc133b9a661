package store

import (
	"context"
	"slices"
	"sync"

	"github.com/docket/docket/store/access"
)

const unknownVersion = -1

// tenant is what a server keeps in memory for one tenant.
type tenant struct {
	remembered sync.Map
}

func (db *DB) tenantOf(actor *access.Actor) *tenant {
	t, ok := db.tenants.Get(actor.Tenant)
	if !ok {
		t = &tenant{}
		db.tenants.Add(actor.Tenant, t)
	}
	return t
}

type memory struct {
	version int64
	value   any
}

// Remember returns a value that build derives from the tenant's configuration. Transactions share it while
// their own snapshots show the version that it was built at, so no server ever answers from a stale copy.
// build is given the last value, or nil, to take over what has not changed.
func Remember[T any](ctx context.Context, tx *Tx, key any, build func(last *T) (*T, error)) (*T, error) {
	if value := recall[T](tx, key); value != nil {
		return value, nil
	}
	tx.mu.Lock()
	tx.begin()
	tx.mu.Unlock()
	if err := tx.Flush(ctx); err != nil {
		return nil, err
	}
	if value := recall[T](tx, key); value != nil {
		return value, nil
	}

	version := tx.version.Load()
	last := load(&tx.tenant.remembered, key)
	lastValue, _ := last.value.(*T)
	value, err := build(lastValue)
	if err != nil || tx.reconfigured != nil {
		return value, err
	}
	tx.remembered.Store(key, memory{version, value})

	share := last.value == nil || version > last.version
	if share && !tx.readOnly {
		// Each statement of a writer has its own snapshot, so a change may have come in between.
		latest, err := Value[int64](ctx, tx, SQL("SELECT coalesce(max(version), 0) FROM cache_version"))
		if err != nil {
			return nil, err
		}
		share = latest == version
	}
	if share {
		tx.tenant.remembered.Store(key, memory{version, value})
	}
	return value, nil
}

func recall[T any](tx *Tx, key any) *T {
	if tx.reconfigured != nil {
		return nil
	}
	for _, memories := range [...]*sync.Map{&tx.tenant.remembered, &tx.remembered} {
		if m := load(memories, key); m.value != nil && m.version == tx.version.Load() {
			value, _ := m.value.(*T)
			return value
		}
	}
	return nil
}

func load(memories *sync.Map, key any) memory {
	loaded, _ := memories.Load(key)
	m, _ := loaded.(memory)
	return m
}

// ReadOnly reports whether all that the transaction reads is committed and of one instant.
func (tx *Tx) ReadOnly() bool { return tx.readOnly }

// Inherit lets a reader that has not begun use the configuration that a write has just checked, so that
// a mutation's payload often needs no statement at all.
func (tx *Tx) Inherit(write *Tx) {
	if write.reconfigured == nil {
		tx.version.Store(write.version.Load())
	}
}

// Reconfigure declares that the transaction changes what is cached for a space, or with the zero ID for people.
func (tx *Tx) Reconfigure(spaceID ID) {
	if !slices.Contains(tx.reconfigured, spaceID) {
		tx.reconfigured = append(tx.reconfigured, spaceID)
	}
}

// publishVersions raises the versions of what was reconfigured. Its lock is the last that a transaction takes.
// The clock keeps a version from coming back with other content after a restore.
func (tx *Tx) publishVersions() {
	if tx.reconfigured == nil {
		return
	}
	// It is held only for a commit, and to give up on it would throw a finished write away.
	tx.Queue(SQL("SELECT pg_advisory_xact_lock(?)", tx.lockKey("cache")))
	tx.Queue(SQL(`INSERT INTO cache_version (space_id, version)
		SELECT unnest(?::text[])::uuid, greatest(max(version) + 1, extract(epoch FROM clock_timestamp()) * 1e6)
		FROM cache_version
		ON CONFLICT (tenant, space_id) DO UPDATE SET version = excluded.version`, Map(tx.reconfigured, ID.String)))
}
