package language

import (
	"strings"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/sprint"
)

// referent is a kind of thing that values name.
type referent struct {
	noun string
	// keywords are values that stay as they are written.
	keywords []string
	// identify returns all that a name means.
	identify func(v *vocabulary, name string) []store.ID
	// names returns the ways to name something, the shortest first, and nil where the actor sees no such thing.
	names func(v *vocabulary, id store.ID) []string
	// suggest returns names to choose from in place of an unknown one.
	suggest func(v *vocabulary, unknown string) []string
	// load, for what is not cached, looks up some ids and names at once. The others need it done.
	load func(v *vocabulary, texts []string)
	// named is set where a filter outside a query has its names expanded. Keys are ids there, and People reads people.
	named bool
}

// Keywords.
const (
	deleted = "@deleted"
	anyLink = "any"
)

var (
	statuses     = catalogued(catalog.Statuses)
	issueTypes   = catalogued(catalog.IssueTypes)
	labels       = catalogued(catalog.Labels)
	customFields = catalogued(catalog.CustomFields)
	linkTypes    = catalogued(catalog.LinkTypes, anyLink)
	sprints      = catalogued(sprint.Sprints, sprintStates.names(sprintStates.values)...)
)

type titled[T any] interface {
	store.Entity[T]
	Title() string
}

// covered returns those of some entities, which may be nil, that the vocabulary has.
func covered[T any, P store.Entity[T]](v *vocabulary, all ...*T) []P {
	return store.Map(store.Filter(all, func(e *T) bool { return e != nil && v.covers(P(e).Identity().SpaceID) }), func(e *T) P { return e })
}

// from returns what pick takes from a cached kind, and nothing once there is a fault.
func from[T any, P store.Entity[T]](v *vocabulary, kind *store.Cached[T], pick func(store.Set[T]) []*T) []P {
	if set := kind.ReadChecked(v.ctx, v.tx, &v.Check); v.Err == nil {
		return covered[T, P](v, pick(set)...)
	}
	return nil
}

// byID returns the entity with an id, or nil.
func byID[T any, P store.Entity[T]](v *vocabulary, kind *store.Cached[T], id store.ID) P {
	return store.First(from[T, P](v, kind, func(set store.Set[T]) []*T { return []*T{set.Get(id)} }))
}

// catalogued returns the referent of a cached kind. Where spaces or projects share a name, WEB/Done means the one that the project WEB uses.
func catalogued[T any, P titled[T]](kind *store.Cached[T], keywords ...string) *referent {
	return &referent{
		noun: kind.Noun, keywords: keywords, named: true,
		identify: func(v *vocabulary, name string) []store.ID {
			found := from[T, P](v, kind, func(set store.Set[T]) []*T { return set.Named(name) })
			if key, name, qualified := strings.Cut(name, "/"); len(found) == 0 && qualified {
				p := store.Deref(projectByKey(v, key))
				found = store.Filter(from[T, P](v, kind, func(set store.Set[T]) []*T { return set.Named(name) }),
					func(e P) bool { return kind.Owner(e) == p.SpaceID || kind.Owner(e) == p.ID })
			}
			return store.Map(found, store.IDOf)
		},
		names: func(v *vocabulary, id store.ID) []string {
			e := byID[T, P](v, kind, id)
			if e == nil {
				return nil
			}
			p := store.First(from(v, project.Projects, func(set store.Set[project.Project]) []*project.Project {
				return []*project.Project{set.Get(kind.Owner(e)), store.First(set.Of(kind.Owner(e)))}
			}))
			return []string{e.Title(), store.Deref(p).Key + "/" + e.Title()}
		},
		suggest: func(v *vocabulary, _ string) []string {
			return store.Map(from[T, P](v, kind, store.Set[T].All), catalog.NameOf)
		},
	}
}

func projectByKey(v *vocabulary, key string) *project.Project {
	return store.First(from(v, project.Projects, func(set store.Set[project.Project]) []*project.Project {
		return []*project.Project{set.Lookup(key)}
	}))
}

var projects = &referent{
	noun: "project",
	identify: func(v *vocabulary, key string) []store.ID {
		return store.Map(covered(v, projectByKey(v, key)), store.IDOf)
	},
	names: func(v *vocabulary, id store.ID) []string {
		if p := byID(v, project.Projects, id); p != nil {
			return []string{p.Key}
		}
		return nil
	},
	suggest: func(v *vocabulary, _ string) []string {
		return store.Map(from(v, project.Projects, store.Set[project.Project].All), func(p *project.Project) string { return p.Key })
	},
}

// Spaces have no names.
var spaces = &referent{
	noun:     "space",
	identify: func(*vocabulary, string) []store.ID { return nil },
	names:    func(_ *vocabulary, id store.ID) []string { return []string{id.String()} },
	suggest:  func(*vocabulary, string) []string { return nil },
}

// optionsOf returns the referent of the options of some fields.
func optionsOf(fields ...*catalog.CustomField) *referent {
	var all []string
	named, names := map[string][]store.ID{}, map[store.ID][]string{}
	for _, f := range fields {
		for _, o := range f.Options {
			folded := store.Fold(o.Name)
			all, named[folded], names[o.ID] = append(all, o.Name), append(named[folded], o.ID), []string{o.Name}
		}
	}
	return &referent{
		noun: "option", named: true,
		identify: func(_ *vocabulary, name string) []store.ID { return named[store.Fold(strings.TrimSpace(name))] },
		names:    func(_ *vocabulary, id store.ID) []string { return names[id] },
		suggest:  func(*vocabulary, string) []string { return all },
	}
}
