package store

import (
	"strings"

	"github.com/docket/docket/store/fault"
)

// titled is a cached entity that clients may call by its name.
type titled interface{ Title() string }

func titleOf[T any](entity *T) string { return any(entity).(titled).Title() }

// Named returns the entities of every space that have a name, in any letter case.
func (s Set[T]) Named(name string) []*T {
	return Filter(s.snap.byName[Fold(strings.TrimSpace(name))], s.visible)
}

// Called returns the items that have a name, in any letter case.
func Called[T any](items []T, nameOf func(T) string, name string) []T {
	name = Fold(strings.TrimSpace(name))
	return Filter(items, func(item T) bool { return Fold(nameOf(item)) == name })
}

// Choose returns the one of some namesakes that an input field means, or nil where there are none.
// The exact spelling wins, and a name that still means several is refused.
func Choose[T any](namesakes []*T, nameOf func(*T) string, field, noun, name string) (*T, error) {
	if exact := Filter(namesakes, func(item *T) bool { return nameOf(item) == strings.TrimSpace(name) }); exact != nil {
		namesakes = exact
	}
	if len(namesakes) > 1 {
		return nil, fault.Invalid(field, "More than one %s is called %.80q. Give its id.", noun, name)
	}
	return First(namesakes), nil
}
