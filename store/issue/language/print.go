package language

import (
	"regexp"
	"slices"
	"strings"

	"github.com/docket/docket/store"
)

var (
	// A plain word stays a word whatever custom fields are added later.
	plainWord  = regexp.MustCompile(`^[\pL\pN#][\pL\pM\pN_.-]*$`)
	plainValue = regexp.MustCompile(`^[\pL\pN@+.-][\pL\pM\pN@+.:/_|-]*$`)
)

// String returns the tree as a query that parses to the same meaning.
func (n *node) String() string {
	switch {
	case n.kind == allOf:
		return strings.Join(store.Map(n.children, func(child *node) string { return child.operand(anyOf) }), " ")
	case n.kind == anyOf && len(n.children) == 0:
		return "-is:any"
	case n.kind == anyOf:
		return strings.Join(store.Map(n.children, func(child *node) string { return child.operand() }), " OR ")
	case n.kind == not:
		text := "-" + n.children[0].operand(allOf, anyOf)
		if !negation.MatchString(text) || negativeNumber.MatchString(text) {
			return "-(" + text[1:] + ")"
		}
		return text
	case n.kind == word:
		text := n.name.text
		return quoteIf(n.name.quoted || !plainWord.MatchString(text) || text == "OR" || text == "AND", text)
	}
	text := n.name.String() + ":" + strings.Join(store.Map(n.values, value.String), ",")
	if n.children != nil {
		text += "(" + n.children[0].String() + ")"
	}
	return text
}

// operand returns the node as an operand, in parentheses if it joins others in one of the loose kinds.
func (n *node) operand(loose ...nodeKind) string {
	switch {
	case n.kind == allOf && len(n.children) == 0:
		return "is:any"
	case len(n.children) > 1 && slices.Contains(loose, n.kind):
		return "(" + n.String() + ")"
	}
	return n.String()
}

func (v value) String() string {
	return v.comparison + quoteIf(v.quoted || !plainValue.MatchString(v.text), v.text)
}

func quoteIf(needed bool, text string) string {
	if needed {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}
