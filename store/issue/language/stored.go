package language

import (
	"cmp"
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

// Stored is a filter in the form that is kept: a query with ids for names, which a rename leaves working.
type Stored struct {
	Query string
	// SpaceID, unless it is zero, is the only space whose names the query knows.
	SpaceID store.ID
}

// Store returns the stored form of the filter in an input field.
func Store(ctx context.Context, tx *store.Tx, space store.ID, at string, filter *issue.Filter) (Stored, error) {
	v := newVocabulary(ctx, tx, space)
	tree := v.bind(v.describe(at, filter))
	v.build(tree) // It checks the values that are no names.
	return Stored{tree.String(), space}, v.Err
}

// In returns the query with its names read again in another space, or in all of them. at is the input field that a refusal names.
// What the actor cannot name keeps its id, since another token may see it.
func (s Stored) In(ctx context.Context, tx *store.Tx, space store.ID, at string) (Stored, error) {
	from, to := newVocabulary(ctx, tx, s.SpaceID), newVocabulary(ctx, tx, space)
	from.preload([]Stored{s})
	tree := s.tree(from).rewrite(func(n *node) *node {
		if from.lacksField(n) {
			return n
		}
		n = from.nameCondition(n, idValue)
		n.name.source = source{at: at}
		n.values = store.Map(n.values, func(val value) value {
			val.source = n.name.source
			return val
		})
		return to.bindCondition(n)
	})
	return Stored{tree.String(), space}, cmp.Or(from.Err, to.Err)
}

// Filter returns what the query means to the actor now. What has been deleted matches nothing.
func (s Stored) Filter(ctx context.Context, tx *store.Tx) (*issue.Filter, error) {
	v := newVocabulary(ctx, tx, s.SpaceID)
	filter := v.build(s.tree(v))
	return filter, v.Err
}

// tree parses the query, in which every quoted id before a colon is that of a custom field, deleted or not.
func (s Stored) tree(v *vocabulary) *node {
	tree, err := parse(source{query: s.Query}, new(pieces), func(name string) bool { return !store.ParseID(name).IsZero() })
	v.Fail(err)
	return tree
}

// Show returns each query with today's names. What is deleted, or hidden from the actor, shows as @deleted.
// It takes as many statements for many queries as for one.
func Show(ctx context.Context, tx *store.Tx, queries []Stored) ([]string, error) {
	v := newVocabulary(ctx, tx, store.ID{})
	v.preload(queries)
	shown := make([]string, len(queries))
	for n, s := range queries {
		v.space = s.SpaceID
		shown[n] = v.name(s.tree(v)).String()
	}
	return shown, v.Err
}

// IDPattern returns a PostgreSQL regular expression that finds an id where a stored query has it as a value.
// An odd number of quotes after it would mean that it is part of a quoted text.
func IDPattern(id store.ID) string { return `(?<=[:,])` + id.String() + `(?=[^"]*("[^"]*"[^"]*)*$)` }
