package language

import (
	"slices"

	"github.com/docket/docket/store"
)

// referentOf returns what the ids of a bound condition refer to, or nil.
func (v *vocabulary) referentOf(n *node) *referent {
	switch s := builtIn(n.name); {
	case s == nil && v.field(n.name) != nil:
		return v.choicesOf(v.field(n.name))
	case s == nil:
		return nil
	case s.name == "has" || s.name == "no":
		return customFields
	default:
		return s.refers
	}
}

// preload looks up all the people and issues in some queries. It keeps no tree, since there may be thousands.
func (v *vocabulary) preload(queries []Stored) {
	wanted := map[*referent][]string{}
	for _, s := range queries {
		s.tree(v).rewrite(func(n *node) *node {
			if r := v.referentOf(n); r != nil && r.load != nil {
				wanted[r] = append(wanted[r], store.Filter(among(n.values).In, isID)...)
			}
			return n
		})
	}
	for r, ids := range wanted {
		r.load(v, store.Unique(ids))
	}
}

// name returns a tree of ids with names in their place. It needs preload.
func (v *vocabulary) name(tree *node) *node {
	return tree.rewrite(func(n *node) *node {
		if v.lacksField(n) {
			return test(keyword("has"), keyword(deleted))
		}
		return v.nameCondition(n, func(store.ID) value { return keyword(deleted) })
	})
}

// lacksField reports whether a bound condition is on a custom field that is deleted or hidden.
func (v *vocabulary) lacksField(n *node) bool {
	return builtIn(n.name) == nil && v.field(n.name) == nil
}

// nameCondition names the ids in a condition. unseen spells those of what is deleted or hidden.
func (v *vocabulary) nameCondition(n *node, unseen func(store.ID) value) *node {
	if r := v.referentOf(n); r != nil {
		n.values = v.nameValues(r, n.values, unseen)
	}
	if builtIn(n.name) == nil {
		n.name = v.nameValues(customFields, []value{n.name}, unseen)[0]
		n.name.quoted = n.name.quoted || !plainWord.MatchString(n.name.text)
	}
	return n
}

// nameValues gives each id its shortest name that means nothing beyond the list. With no such name, the id stays.
func (v *vocabulary) nameValues(r *referent, values []value, unseen func(store.ID) value) []value {
	listed := map[store.ID]bool{}
	for _, val := range values {
		listed[store.ParseID(val.text)] = true
	}
	return store.Unique(store.Map(values, func(val value) value {
		if !isID(val.text) {
			return keyword(val.text)
		}
		id := store.ParseID(val.text)
		names := r.names(v, id)
		if names == nil {
			return unseen(id)
		}
		for _, name := range names {
			named := value{text: name}
			named.quoted = r.isKeyword(named) || r == customFields && builtIn(named) != nil
			meant := store.Map(v.identify(r, named), func(val value) store.ID { return store.ParseID(val.text) })
			if slices.Contains(meant, id) && !slices.ContainsFunc(meant, func(other store.ID) bool { return !listed[other] }) {
				return named
			}
		}
		return idValue(id)
	}))
}
