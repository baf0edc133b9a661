package language

import (
	"slices"
	"unicode/utf8"

	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
)

type nodeKind int

const (
	allOf nodeKind = iota
	anyOf
	not
	word
	condition
)

// node is a part of a query.
type node struct {
	kind nodeKind
	// children are the operands, or for a link the query on the issue at the other end.
	children []*node
	// name is a word's text, or a condition's name. Only a custom field's name is quoted.
	name   value
	values []value
}

// value is one piece of a query as it was written.
type value struct {
	// comparison is one of comparisons, or empty.
	comparison string
	text       string
	// quoted text is never a keyword.
	quoted bool
	source
}

var comparisons = []string{"<=", ">=", "<", ">", "="}

// source says where a value came from: an input field and, if that holds a query, a byte in it.
type source struct {
	at, query string
	offset    int
}

func (v value) is(keyword string) bool { return !v.quoted && v.comparison == "" && v.text == keyword }

// refuse returns INVALID_INPUT for what is written here. advice follows as a sentence of its own.
func (s source) refuse(problem, advice string) *fault.Error {
	if s.query == "" {
		return fault.Invalid(s.at, "%s.%s", problem, advice)
	}
	position := utf8.RuneCountInString(s.query[:s.offset]) + 1
	return fault.Invalid(s.at, "%s, at character %d of the query.%s", problem, position, advice).With("position", position)
}

// join returns the nodes under allOf or anyOf, with no needless nesting.
func join(kind nodeKind, nodes []*node) *node {
	var operands []*node
	for _, n := range nodes {
		operands = append(operands, n.operands(kind)...)
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return &node{kind: kind, children: operands}
}

// operands returns the children of a node of the kind, and any other node itself.
func (n *node) operands(kind nodeKind) []*node {
	if n.kind == kind {
		return n.children
	}
	return []*node{n}
}

func (n *node) word() issue.Word { return issue.Word{Text: n.name.text, Phrase: n.name.quoted} }

func negate(n *node) *node { return &node{kind: not, children: []*node{n}} }

// test returns a condition. With no value it matches nothing.
func test(name value, values ...value) *node {
	if len(values) == 0 {
		return join(anyOf, nil)
	}
	return &node{kind: condition, name: name, values: values}
}

func keyword(text string) value { return value{text: text} }

// rewrite returns a copy of the tree with each condition replaced by what fn returns for a copy of it.
func (n *node) rewrite(fn func(*node) *node) *node {
	changed := *n
	changed.children = slices.Clone(n.children)
	for i, child := range n.children {
		changed.children[i] = child.rewrite(fn)
	}
	switch n.kind {
	case condition:
		return fn(&changed)
	case allOf, anyOf:
		return join(n.kind, changed.children)
	}
	return &changed
}
