// Package textkey derives from a text the keys by which it is compared, matched and sorted.
// They compare bytewise, so neither the database's locale nor its encoding matters.
//
// The keys are stored. A change to what [Match] or [Sort] returns needs a migration that computes them again.
package textkey

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Name returns s in one letter case and one normal form. Two names are the same where these are equal.
func Name(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	// Some letters have a composed form only in lower case.
	return norm.NFC.String(strings.Map(oneCase, norm.NFC.String(s)))
}

// oneCase goes through upper case, which unites letters with two lower cases such as σ and ς.
func oneCase(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
