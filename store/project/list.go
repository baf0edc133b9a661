package project

import (
	"cmp"
	"context"
	"slices"

	"github.com/docket/docket/store"
)

var byKey = store.Order[*Project]{
	Name:     "project",
	Segments: []store.Segment{store.By[string]("key", "id")},
	Position: func(p *Project) store.Position { return store.Position{Key: p.Key, Tie: p.ID} },
}

// List returns the projects of each space in the order of their keys: the archived ones, the others, or with nil both.
func List(ctx context.Context, tx *store.Tx, spaces []store.ID, archived *bool, args store.PageArgs) (store.Listing[*Project], error) {
	return list(ctx, tx, archived, args, func(set store.Set[Project]) [][]*Project { return store.Map(spaces, set.Of) })
}

// ListAll is List for one list across all the actor's spaces.
func ListAll(ctx context.Context, tx *store.Tx, archived *bool, args store.PageArgs) (store.Listing[*Project], error) {
	return list(ctx, tx, archived, args, func(set store.Set[Project]) [][]*Project {
		all := set.All()
		slices.SortFunc(all, func(a, b *Project) int { return cmp.Compare(a.Key, b.Key) })
		return [][]*Project{all}
	})
}

func list(ctx context.Context, tx *store.Tx, archived *bool, args store.PageArgs, pick func(store.Set[Project]) [][]*Project) (store.Listing[*Project], error) {
	window, err := byKey.Window(args)
	if err != nil {
		return store.Listing[*Project]{}, err
	}
	set, err := Projects.Read(ctx, tx)
	if err != nil {
		return store.Listing[*Project]{}, err
	}
	lists := store.Map(pick(set), func(all []*Project) []*Project {
		return store.Filter(all, func(p *Project) bool { return archived == nil || *archived == (p.ArchivedAt != nil) })
	})
	var after string
	if window.After != nil {
		after, _ = window.After.Key.(string)
	}
	return store.Listing[*Project]{
		Pages: func(context.Context) ([]store.Page[*Project], error) {
			return window.Load(len(lists), func(store.Seek) ([][]*Project, error) {
				return store.Map(lists, func(all []*Project) []*Project {
					return store.Filter(all, func(p *Project) bool { return p.Key > after })
				}), nil
			})
		},
		Counts: func(context.Context) ([]int, error) {
			return store.Map(lists, func(all []*Project) int { return len(all) }), nil
		},
	}, nil
}
