package store

import (
	"strings"

	"github.com/docket/docket/store/textkey"
)

// Fold returns a name in one letter case and one normal form, for telling whether two are the same.
// Package textkey has the keys for searching and sorting.
func Fold(s string) string { return textkey.Name(s) }

var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// Containing returns the LIKE pattern that finds s, taken literally, in what textkey.Match returns.
func Containing(s string) string { return "%" + likeEscaper.Replace(textkey.Match(s)) + "%" }

// OfText returns the segment for a column that holds textkey.Sort of a text. Its cursors may hold that key or the text.
func (s Segment) OfText() Segment {
	parse := s.parse
	s.parse = func(raw []byte) (any, bool) {
		key, ok := parse(raw)
		text, _ := key.(string)
		return textkey.AsSortKey(text), ok
	}
	return s
}
