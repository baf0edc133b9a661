// Package catalog holds what the projects of a space share: statuses, workflows, issue types,
// labels, link types and custom fields. Deleting any of them spans features, and is in package admin.
package catalog

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
)

const maxColor = 64

// Named is what every catalog entity embeds. Names are unique in their space, in any letter case and normal form.
type Named struct {
	store.Entry
	Name string
}

// Title returns the name.
func (n Named) Title() string { return n.Name }

type entity[T any] interface {
	store.Entity[T]
	Title() string
}

// NameOf returns an entity's name.
func NameOf[E interface{ Title() string }](entity E) string { return entity.Title() }

// ByName returns the entity with a name, in any letter case and normal form, or nil.
// The first release told normal forms apart, so there may be two; then the one that is spelled exactly so wins.
func ByName[T any, P entity[T]](all []*T, name string) (found *T) {
	folded := store.Fold(name)
	for _, candidate := range all {
		if title := P(candidate).Title(); title == name {
			return candidate
		} else if found == nil && store.Fold(title) == folded {
			found = candidate
		}
	}
	return found
}

func oldestFirst(q *bun.SelectQuery) *bun.SelectQuery { return q.OrderExpr("?TableAlias.id") }

// Lock begins an addition to the catalogs of the space that the input field spaceId names.
// It waits for every write to the space's projects, and records CATALOG_CHANGED for them.
func Lock(ctx context.Context, tx *store.Tx, spaceID string, need access.Role) (store.ID, error) {
	space := store.ParseID(spaceID)
	projects, err := tx.LockSpace(ctx, space, need)
	if err != nil {
		return space, fault.Under(err, "spaceId")
	}
	change.RecordProjects(tx, change.CatalogChanged, projects...)
	return space, nil
}

// Edit is Lock for a change to the entity that the input field id names. It records PROJECT_CHANGED, and returns a copy.
func Edit[T any, P entity[T]](ctx context.Context, tx *store.Tx, kind *store.Cached[T], id string, need access.Role) (*T, error) {
	return EditAs[T, P](ctx, tx, kind, id, need, change.MayMoveCards)
}

// EditAs is Edit for a change that may leave the cards alone.
func EditAs[T any, P entity[T]](ctx context.Context, tx *store.Tx, kind *store.Cached[T], id string, need access.Role, kindOf change.KindOf[T]) (*T, error) {
	var projects []store.ID
	edited, err := kind.Edit(ctx, tx, "id", id, func(found *T) (err error) {
		projects, err = tx.LockSpace(ctx, P(found).Identity().SpaceID, need)
		return err
	})
	if err == nil {
		change.RecordProjects(tx, kindOf(edited), projects...)
	}
	return edited, err
}

func named(space store.ID, name string) Named {
	return Named{store.Entry{ID: store.NewID(), SpaceID: space}, name}
}

// save queues a new or changed entity, unless its input is at fault or its name is taken.
func save[T any, P entity[T]](ctx context.Context, tx *store.Tx, kind *store.Cached[T], e *T, invalid error) (*T, error) {
	if invalid != nil {
		return nil, invalid
	}
	entry := P(e).Identity()
	set, err := kind.Read(ctx, tx)
	if err != nil {
		return nil, err
	}
	stored := set.Get(entry.ID)
	keepsName := stored != nil && store.Fold(P(stored).Title()) == store.Fold(P(e).Title())
	if other := ByName[T, P](set.Of(entry.SpaceID), P(e).Title()); other != nil && !keepsName {
		return nil, fault.New(fault.AlreadyExists, "The space already has the %s %q.", kind.Noun, P(other).Title()).At("name")
	}
	tx.Reconfigure(entry.SpaceID)
	if stored == nil {
		store.Insert(tx, e)
	} else {
		tx.Queue(store.Bun.NewUpdate().Model(e).WherePK())
	}
	return e, nil
}

// makeDefault queues the end of the space's present default, to make way for another.
func makeDefault(tx *store.Tx, table string, space store.ID) {
	tx.Queue(store.Bun.NewUpdate().Table(table).Set("is_default = false").Where("space_id = ? AND is_default", space))
}
