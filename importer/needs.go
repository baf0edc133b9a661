package importer

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/docket/docket/importer/issuecsv"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
)

// named holds one value for each name, in any letter case, under the name's first spelling.
type named[V any] struct {
	names  []string
	values map[string]*V
}

// at returns the name's value, which it adds where there is none.
func (n *named[V]) at(name string) *V {
	key := store.Fold(name)
	if n.values[key] == nil {
		if n.values == nil {
			n.values = map[string]*V{}
		}
		n.names, n.values[key] = append(n.names, name), new(V)
	}
	return n.values[key]
}

// get returns the name's value, or the zero value.
func (n *named[V]) get(name string) V { return store.Deref(n.values[store.Fold(name)]) }

type nameSet = named[struct{}]

// needs is what the rows to be imported refer to. Rows that an earlier run imported add
// nothing to it, so a label or a status that someone has deleted since stays deleted.
type needs struct {
	statuses  named[statusNeed]
	types     nameSet
	labels    nameSet
	linkTypes nameSet
	sprints   map[sprintKey]*sprintNeed
	fields    named[fieldNeed]
	people    map[string]issuecsv.Person
}

type statusNeed struct {
	rows int
	// votes counts the rows that suggest each of catalog.Categories.
	votes [5]int
}

func (s *statusNeed) category() catalog.Category {
	return catalog.Categories[slices.Index(s.votes[:], slices.Max(s.votes[:]))]
}

// sprintKey tells sprints apart. A name is not enough: each of Linear's teams has a Cycle 1, and cycles' names repeat.
type sprintKey struct{ name, start, state string }

func keyOfSprint(s issuecsv.Sprint) sprintKey { return sprintKey{store.Fold(s.Name), s.Start, s.State} }

type sprintNeed struct {
	issuecsv.Sprint
	// statuses are those of its issues.
	statuses nameSet
}

type fieldNeed struct {
	kind issuecsv.Kind
	// options holds its values, unless they are too many or too long for a select field.
	options  nameSet
	unlisted bool
}

func (n *needs) add(r *issuecsv.Record) {
	if r.Status != "" {
		status := n.statuses.at(r.Status)
		status.rows++
		status.votes[slices.Index(catalog.Categories, cmp.Or(catalog.Category(r.Category), catalog.Todo))]++
	}
	if r.Type != "" {
		n.types.at(r.Type)
	}
	for _, label := range r.Labels {
		n.labels.at(label)
	}
	for _, link := range r.Links {
		n.linkTypes.at(link.Type)
	}
	if r.Sprint.Name != "" {
		key := keyOfSprint(r.Sprint)
		if n.sprints[key] == nil {
			n.sprints[key] = &sprintNeed{Sprint: r.Sprint}
		}
		n.sprints[key].statuses.at(r.Status)
	}
	n.addPerson(r.Assignee)
	n.addPerson(r.Reporter)
	for _, comment := range r.Comments {
		n.addPerson(comment.Author)
	}
	for _, value := range r.Values {
		n.addValue(value)
	}
}

func (n *needs) addPerson(p issuecsv.Person) {
	if _, known := n.people[p.Subject]; !known && p.Subject != "" {
		n.people[p.Subject] = p
	}
}

func (n *needs) addValue(v issuecsv.Value) {
	n.addPerson(v.Person)
	field := n.fields.at(v.Name)
	if field.kind = cmp.Or(field.kind, v.Kind); field.kind != v.Kind {
		field.kind = issuecsv.Text // A column has the name of a field that the import adds.
	}
	for _, text := range v.Texts {
		field.unlisted = field.unlisted || len(field.options.names) > catalog.MaxOptions ||
			utf8.RuneCountInString(text) > store.MaxName || text != strings.TrimSpace(text)
		if !field.unlisted {
			field.options.at(strings.Clone(text))
		}
	}
}
