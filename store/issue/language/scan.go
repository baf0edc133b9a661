package language

import (
	"strings"
	"unicode"
)

func (p *parser) rest() string { return p.query[p.offset:] }

func (p *parser) atEnd() bool {
	return p.rest() == "" || p.depth > 0 && p.rest()[0] == ')' || *p.pieces > maxPieces
}

// take reads a prefix, and reports whether it was there.
func (p *parser) take(prefix string) bool {
	found := strings.HasPrefix(p.rest(), prefix)
	if found {
		p.offset += len(prefix)
	}
	return found
}

// takeAny reads and returns the first of the prefixes that is there.
func (p *parser) takeAny(prefixes []string) string {
	for _, prefix := range prefixes {
		if p.take(prefix) {
			return prefix
		}
	}
	return ""
}

// skipSpace reads white space, and reports whether there was any.
func (p *parser) skipSpace() bool {
	start := p.offset
	p.offset = len(p.query) - len(strings.TrimLeftFunc(p.rest(), unicode.IsSpace))
	return p.offset > start
}

// unquoted reads up to white space, one of stops, or the end of the group. Parentheses in pairs, as in main(), are part of the text.
func (p *parser) unquoted(stops string) string {
	text, open := p.rest(), 0
	for i, r := range text {
		if unicode.IsSpace(r) || strings.ContainsRune(stops, r) || r == ')' && open == 0 && p.depth > 0 {
			text = text[:i]
			break
		}
		if r == '(' {
			open++
		} else if r == ')' && open > 0 {
			open--
		}
	}
	p.offset += len(text)
	return text
}

func opensQuote(text string) bool {
	return strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "“")
}

// quoted reads text in quotes, where a quote is written twice. A backslash is no escape, since paths are full of them.
// Phones type curly quotes. A quote that is never closed reads nothing.
func (p *parser) quoted() (text string, ok bool) {
	if after, curly := strings.CutPrefix(p.rest(), "“"); curly {
		if text, _, ok = strings.Cut(after, "”"); ok {
			p.take("“" + text + "”")
		}
		return text, ok
	}
	start := p.offset
	for p.take(`"`) {
		length := strings.IndexByte(p.rest(), '"')
		if length < 0 {
			p.offset = start
			break
		}
		p.offset += length + 1
	}
	if p.offset == start {
		return "", false
	}
	return strings.ReplaceAll(p.query[start+1:p.offset-1], `""`, `"`), true
}
