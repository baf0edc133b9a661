package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store/access"
)

// Entry is the identity of something that belongs to a space. Cached entities embed it.
type Entry struct {
	ID      ID `bun:",pk"`
	SpaceID ID
}

// Identity returns the entry itself.
func (e Entry) Identity() Entry { return e }

// Entity is a pointer to a Bun model that embeds Entry.
type Entity[T any] interface {
	*T
	Identity() Entry
}

// Cached is a kind of entity that servers keep in memory: catalogs, projects, boards and sprints.
// Requests share the entities, so an operation changes a copy, and calls Reconfigure.
type Cached[T any] struct {
	// Noun names the kind in messages.
	Noun     string
	identity func(*T) Entry
	shape    func(*bun.SelectQuery) *bun.SelectQuery
	owner    func(*T) ID
	key      func(*T) string
	sortKey  func(*T) string
}

// NewCached declares a kind. shape orders the query for its rows and adds any columns that are not the table's own.
func NewCached[T any, P Entity[T]](noun string, shape func(*bun.SelectQuery) *bun.SelectQuery) *Cached[T] {
	identity := func(entity *T) Entry { return P(entity).Identity() }
	return &Cached[T]{Noun: noun, identity: identity, shape: shape, owner: func(entity *T) ID { return identity(entity).SpaceID }}
}

// OwnedBy has Set.Of group the entities by something other than their space.
func (c *Cached[T]) OwnedBy(owner func(*T) ID) *Cached[T] {
	c.owner = owner
	return c
}

// SortedBy orders the entities by a key that the database does not have. The query's order breaks ties.
func (c *Cached[T]) SortedBy(key func(*T) string) *Cached[T] {
	c.sortKey = key
	return c
}

func (c *Cached[T]) sort(entities []*T) {
	if c.sortKey == nil {
		return
	}
	keys := make(map[*T]string, len(entities))
	for _, entity := range entities {
		keys[entity] = c.sortKey(entity)
	}
	slices.SortStableFunc(entities, func(a, b *T) int { return cmp.Compare(keys[a], keys[b]) })
}

// KeyedBy has Set.Lookup also take a key, in any letter case.
func (c *Cached[T]) KeyedBy(key func(*T) string) *Cached[T] {
	c.key = key
	return c
}

// spaceVersions holds the version of each space that has data.
type spaceVersions map[ID]int64

func readSpaceVersions(ctx context.Context, tx *Tx) (spaceVersions, error) {
	versions, err := Remember(ctx, tx, "spaces", func(*spaceVersions) (*spaceVersions, error) {
		type row struct {
			SpaceID ID
			Version int64
		}
		rows, err := All[row](ctx, tx, SQL("SELECT space_id, version FROM cache_version"))
		versions := spaceVersions{}
		for _, row := range rows {
			versions[row.SpaceID] = row.Version
		}
		for _, id := range tx.reconfigured {
			versions[id] = unknownVersion
		}
		delete(versions, ID{})
		return &versions, err
	})
	return Deref(versions), err
}

// SpaceIDs returns the spaces that the actor's grants name and, under a grant on all, every space that holds data.
func SpaceIDs(ctx context.Context, tx *Tx) ([]ID, error) {
	ids := Map(slices.Collect(maps.Keys(tx.Actor.Spaces)), ParseID)
	if tx.Actor.Spaces[access.Every] != access.None {
		versions, err := readSpaceVersions(ctx, tx)
		if err != nil {
			return nil, err
		}
		ids = slices.AppendSeq(ids, maps.Keys(versions))
	}
	slices.SortFunc(ids, ID.Compare)
	return slices.DeleteFunc(slices.Compact(ids), ID.IsZero), nil
}

// snapshot holds all of a tenant's entities of one kind.
type snapshot[T any] struct {
	versions spaceVersions
	bySpace  map[ID][]*T
	all      []*T
	byID     map[ID]*T
	byOwner  map[ID][]*T
	byKey    map[string]*T
	byName   map[string][]*T
}

// Read returns the entities as the transaction sees them. It reads only spaces that have changed since the last time.
func (c *Cached[T]) Read(ctx context.Context, tx *Tx) (Set[T], error) {
	snap, err := Remember(ctx, tx, c, func(last *snapshot[T]) (*snapshot[T], error) {
		versions, err := readSpaceVersions(ctx, tx)
		if err != nil {
			return nil, err
		}
		bySpace := make(map[ID][]*T, len(versions))
		var changed []ID
		for space, version := range versions {
			if last != nil && last.versions[space] == version {
				bySpace[space] = last.bySpace[space]
			} else {
				changed = append(changed, space)
			}
		}
		rows, err := All[T](ctx, tx, Select[T]().Where("?TableAlias.space_id = ANY(?)", Bind(changed)).Apply(c.shape))
		c.sort(rows)
		for _, row := range rows {
			space := c.identity(row).SpaceID
			bySpace[space] = append(bySpace[space], row)
		}
		return c.index(versions, bySpace), err
	})
	return Set[T]{c, snap, tx}, err
}

func (c *Cached[T]) index(versions spaceVersions, bySpace map[ID][]*T) *snapshot[T] {
	snap := &snapshot[T]{
		versions: versions, bySpace: bySpace,
		byID: map[ID]*T{}, byOwner: map[ID][]*T{}, byKey: map[string]*T{}, byName: map[string][]*T{},
	}
	for _, space := range slices.SortedFunc(maps.Keys(bySpace), ID.Compare) {
		for _, entity := range bySpace[space] {
			snap.all = append(snap.all, entity)
			snap.byID[c.identity(entity).ID] = entity
			snap.byOwner[c.owner(entity)] = append(snap.byOwner[c.owner(entity)], entity)
			if c.key != nil {
				snap.byKey[Fold(c.key(entity))] = entity
			}
			if named, ok := any(entity).(titled); ok {
				name := Fold(named.Title())
				snap.byName[name] = append(snap.byName[name], entity)
			}
		}
	}
	return snap
}

// Lookup reads the kind and returns Set.Lookup.
func (c *Cached[T]) Lookup(ctx context.Context, tx *Tx, ref string) (*T, error) {
	set, err := c.Read(ctx, tx)
	if err != nil {
		return nil, err
	}
	return set.Lookup(ref), nil
}

// Find reads the kind and returns Set.Find.
func (c *Cached[T]) Find(ctx context.Context, tx *Tx, field, ref string) (*T, error) {
	set, err := c.Read(ctx, tx)
	if err != nil {
		return nil, err
	}
	return set.Find(field, ref)
}

// FindIn reads the kind and returns Set.FindIn.
func (c *Cached[T]) FindIn(ctx context.Context, tx *Tx, owner ID, field, ref string) (*T, error) {
	set, err := c.Read(ctx, tx)
	if err != nil {
		return nil, err
	}
	return set.FindIn(owner, field, ref)
}

// Of reads the kind and returns Set.Of.
func (c *Cached[T]) Of(ctx context.Context, tx *Tx, owner ID) ([]*T, error) {
	set, err := c.Read(ctx, tx)
	if err != nil {
		return nil, err
	}
	return set.Of(owner), nil
}

// Edit finds an entity, has lock take the lock that guards it, and returns a copy of it as it is under that lock.
func (c *Cached[T]) Edit(ctx context.Context, tx *Tx, field, ref string, lock func(*T) error) (*T, error) {
	entity, err := c.Find(ctx, tx, field, ref)
	if err != nil {
		return nil, err
	}
	if err := lock(entity); err != nil {
		return nil, err
	}
	// By its id, since its name may have passed to another during the wait.
	if entity, err = c.Find(ctx, tx, field, c.identity(entity).ID.String()); err != nil {
		return nil, err
	}
	tx.Reconfigure(c.identity(entity).SpaceID)
	return new(*entity), nil
}

// Owner returns the id of an entity's space, or of what the kind is OwnedBy.
func (c *Cached[T]) Owner(entity *T) ID { return c.owner(entity) }

// ReadChecked is Read for an operation that needs several kinds: a failure goes to check, which it looks at once.
func (c *Cached[T]) ReadChecked(ctx context.Context, tx *Tx, check *Check) Set[T] {
	set, err := c.Read(ctx, tx)
	check.Fail(err)
	return set
}
