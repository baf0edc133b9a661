package language

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

// Limits on a query. The filter that it compiles to has limits too.
const (
	maxLength = 65_536
	// maxPieces counts the words, conditions and values in all the queries of a filter, and the names beside them.
	maxPieces = 1000
)

// parser reads a query by recursive descent. It is written by hand because the grammar has no errors:
// wherever a rule does not fit, the same characters are read as a word.
type parser struct {
	source
	isField func(name string) bool
	// depth counts the open parentheses.
	depth  int
	pieces *pieces
}

// pieces counts towards maxPieces.
type pieces int

func (n pieces) check(at string) error {
	if n > maxPieces {
		return fault.New(fault.LimitExceeded, "A filter may have %d words, conditions and values in its queries and lists of names.", maxPieces).At(at)
	}
	return nil
}

// parse returns a query's tree. It fails only on text that is past a limit or cannot be stored.
func parse(from source, count *pieces, isField func(name string) bool) (*node, error) {
	var check store.Check
	if check.Text(from.at, from.query, maxLength); check.Err != nil {
		return &node{}, check.Err
	}
	p := &parser{source: from, isField: isField, pieces: count}
	tree := p.alternatives()
	if err := count.check(from.at); err != nil {
		return &node{}, err
	}
	return tree, nil
}

// alternatives reads up to the end of the query or of the present group. AND binds more tightly than OR.
func (p *parser) alternatives() *node {
	var options, terms []*node
	for p.skipSpace(); !p.atEnd(); p.skipSpace() {
		switch {
		case terms != nil && p.operator("OR"):
			options, terms = append(options, join(allOf, withoutStrays(terms))), nil
		case terms != nil && p.operator("AND"):
		default:
			terms = append(terms, p.term())
		}
	}
	return join(anyOf, append(options, join(allOf, withoutStrays(terms))))
}

// operator reads a word that stands alone and has a term after it.
func (p *parser) operator(name string) bool {
	start := p.offset
	if p.take(name) && (p.skipSpace() || strings.HasPrefix(p.rest(), "(")) && !p.atEnd() {
		return true
	}
	p.offset = start
	return false
}

var (
	// A minus sign negates only what begins like a term, so that --force and -> are text. So is a negative number.
	negation       = regexp.MustCompile(`^-[\pL\pN"“(#]`)
	negativeNumber = regexp.MustCompile(`^-[0-9.,]+(\s|\)|$)`)
)

func (p *parser) term() *node {
	*p.pieces++
	start := p.source
	if negation.MatchString(p.rest()) && !negativeNumber.MatchString(p.rest()) {
		p.offset++
		return negate(p.term())
	}
	if p.take("(") {
		if group := p.group(); len(group.operands(allOf)) > 0 {
			return group
		}
		return &node{kind: word, name: value{text: strings.TrimSpace(p.query[start.offset:p.offset])}}
	}
	if text, ok := p.quoted(); ok {
		name := value{text: text, quoted: true, source: start}
		if n := p.condition(name); n != nil {
			return n
		}
		return &node{kind: word, name: name}
	}
	if name := p.unquoted(":"); name != "" {
		if n := p.condition(value{text: name, source: start}); n != nil {
			return n
		}
	}
	p.source = start
	text := p.unquoted("")
	return &node{kind: word, name: value{text: cmp.Or(trimUnmatched(text), text)}}
}

// group reads what follows an opening parenthesis. The end of the query closes it too.
func (p *parser) group() *node {
	p.depth++
	inner := p.alternatives()
	p.depth--
	p.take(")")
	return inner
}

// condition reads the colon and the values after a name. Where they make no condition, it reads nothing and returns nil.
func (p *parser) condition(name value) *node {
	start, known := p.offset, builtIn(name)
	// A second colon or two slashes mark a name in code, or an address.
	if p.take(":") && !p.take(":") && !p.take("//") && (known != nil || p.isField(name.text)) {
		isLink := known != nil && known.field == linkField
		if values := p.values(isLink); values != nil {
			n := test(name, values...)
			if isLink && p.take("(") {
				n.children = []*node{p.group()}
			}
			return n
		}
	}
	p.offset = start
	return nil
}

func (p *parser) values(isLink bool) (values []value) {
	stops := ","
	if isLink {
		stops = ",("
	}
	for more := true; more && !p.atEnd(); more = p.take(",") {
		v := value{source: p.source}
		v.comparison = p.takeAny(comparisons)
		if v.text, v.quoted = p.quoted(); !v.quoted {
			if v.text = p.unquoted(stops); v.text == "" || opensQuote(v.text) {
				p.source = v.source
				break
			}
		}
		*p.pieces++
		values = append(values, v)
	}
	return values
}
