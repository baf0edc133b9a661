package store

import (
	"strings"

	"github.com/docket/docket/store/fault"
)

// Set is one kind of cached entity as an actor sees it: what lies in a space with no grant is not there.
type Set[T any] struct {
	kind *Cached[T]
	snap *snapshot[T]
	tx   *Tx
}

func (s Set[T]) visible(entity *T) bool {
	return entity != nil && s.tx.CanSee(s.kind.identity(entity).SpaceID)
}

// Get returns the entity with an id, or nil.
func (s Set[T]) Get(id ID) *T {
	if entity := s.snap.byID[id]; s.visible(entity) {
		return entity
	}
	return nil
}

// GetAll returns those of the entities that exist, in the order of ids.
func (s Set[T]) GetAll(ids []ID) []*T {
	all := make([]*T, 0, len(ids))
	for _, id := range ids {
		if entity := s.Get(id); entity != nil {
			all = append(all, entity)
		}
	}
	return all
}

// Of returns the entities of a space, or of what the kind is OwnedBy, in the kind's order.
func (s Set[T]) Of(owner ID) []*T {
	if all := s.snap.byOwner[owner]; s.visible(First(all)) {
		return all[:len(all):len(all)]
	}
	return nil
}

// All returns the entities of every space.
func (s Set[T]) All() []*T { return Filter(s.snap.all, s.visible) }

// Lookup returns the entity that a client names, or nil.
func (s Set[T]) Lookup(ref string) *T {
	if id := ParseID(ref); !id.IsZero() {
		return s.Get(id)
	}
	if entity := s.snap.byKey[Fold(strings.TrimSpace(ref))]; s.visible(entity) {
		return entity
	}
	return nil
}

// Find returns the entity that an input field names by its id, key or name. It refuses with NOT_FOUND.
func (s Set[T]) Find(field, ref string) (*T, error) {
	entity, err := s.find(field, ref, func(*T) bool { return true })
	if entity == nil && err == nil {
		err = NotFound(field, s.kind.Noun, ref)
	}
	return entity, err
}

// FindIn is Find among the entities that Of returns.
func (s Set[T]) FindIn(owner ID, field, ref string) (*T, error) {
	entity, err := s.find(field, ref, func(entity *T) bool { return s.kind.owner(entity) == owner })
	if entity == nil && err == nil {
		err = fault.New(fault.NotFound, "There is no %s %.80q that can be used here.", s.kind.Noun, ref).At(field)
	}
	return entity, err
}

func (s Set[T]) find(field, ref string, fits func(*T) bool) (*T, error) {
	if entity := s.Lookup(ref); entity != nil && fits(entity) {
		return entity, nil
	}
	return Choose(Filter(s.Named(ref), fits), titleOf, field, s.kind.Noun, ref)
}

// IDOf returns an entity's id.
func IDOf[E interface{ Identity() Entry }](entity E) ID { return entity.Identity().ID }

// FindIDsIn is FindIn for a list. It returns each entity's id once.
func (s Set[T]) FindIDsIn(owner ID, field string, refs []string) ([]ID, error) {
	ids := make([]ID, len(refs))
	for i, ref := range refs {
		entity, err := s.FindIn(owner, "", ref)
		if err != nil {
			return nil, fault.Under(err, field, i)
		}
		ids[i] = s.kind.identity(entity).ID
	}
	return Unique(ids), nil
}
