package language

import (
	"slices"
	"strings"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/user"
)

// bind returns the tree with ids in place of names. A name stands for everything of that name, and must stand for something.
func (v *vocabulary) bind(tree *node) *node { return tree.rewrite(v.bindCondition) }

func (v *vocabulary) bindCondition(n *node) *node {
	s := builtIn(n.name)
	if s == nil {
		return v.bindField(n)
	}
	switch n.name.text = s.name; {
	case s.name == "has" || s.name == "no":
		return v.bindPresence(n)
	case s.refers != nil:
		n.values = v.mustIdentify(s.refers, n.values)
	}
	return n
}

func (v *vocabulary) mustIdentify(r *referent, values []value) (bound []value) {
	if r.load != nil {
		r.load(v, store.Map(store.Filter(values, func(val value) bool { return !r.isKeyword(val) }), func(val value) string { return val.text }))
	}
	seen := map[string]bool{}
	for _, val := range values {
		ids := v.identify(r, val)
		if len(ids) == 0 {
			v.refuseName(r, val)
		}
		for _, id := range ids {
			if !seen[id.text] {
				bound, seen[id.text] = append(bound, id), true
			}
		}
	}
	return bound
}

func (v *vocabulary) refuseName(r *referent, val value) {
	if v.Err == nil {
		v.unknown(val, r.noun, slices.Concat(r.suggest(v, val.text), r.keywords))
	}
}

func (r *referent) isKeyword(val value) bool {
	if r == people && val.text == user.Me {
		return true // As in any other input.
	}
	val.text = strings.ToLower(val.text)
	return val.is(deleted) || slices.ContainsFunc(r.keywords, val.is)
}

// identify returns the ids that a value stands for, or the keyword that it is. An unknown UUID stands for itself.
func (v *vocabulary) identify(r *referent, val value) []value {
	switch {
	case v.Err != nil || val.comparison != "" && val.comparison != "=":
		return nil
	case r.isKeyword(val):
		return []value{keyword(strings.ToLower(val.text))}
	}
	// A subject may look like an id.
	if id := store.ParseID(val.text); isID(val.text) && (r != people || v.loaded[reference{r, val.text}].ID.IsZero()) {
		return []value{idValue(id)}
	}
	return store.Map(r.identify(v, val.text), idValue)
}

// isID reports whether a text is a UUID, be it the nil UUID.
func isID(text string) bool { return !store.ParseID(text).IsZero() || text == store.ID{}.String() }

func idValue(id store.ID) value { return keyword(id.String()) }

// bindPresence binds has and no, whose values are the names of conditions and custom fields.
func (v *vocabulary) bindPresence(n *node) *node {
	var either []value
	var lacksAll []*node
	for _, val := range n.values {
		if s := builtIn(val); s != nil && s.emptiness(true) != nil && val.comparison == "" {
			either = append(either, keyword(s.name))
			continue
		}
		fields := v.identify(customFields, val)
		switch {
		case len(fields) == 0:
			optional := store.Filter(spellings, func(s *spelling) bool { return s.emptiness(true) != nil })
			v.unknown(val, "field", append(store.Map(optional, func(s *spelling) string { return s.name }), customFields.suggest(v, "")...))
		case len(fields) > 1 && n.name.text == "no":
			// An issue always lacks the fields of other spaces.
			lacksAll = append(lacksAll, join(allOf, store.Map(fields, func(field value) *node { return test(n.name, field) })))
		default:
			either = append(either, fields...)
		}
	}
	return join(anyOf, append(lacksAll, test(n.name, either...)))
}
