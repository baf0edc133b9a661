package textkey

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Joint separates two texts in one key. Match returns no capital, so nothing that is searched for spans it.
const Joint = "X"

// typedAs holds what people type for characters that have no decomposition, or whose mark is often left out.
var typedAs = func() map[rune]string {
	all := map[rune]string{}
	for plain, runes := range map[string]string{
		"'": "‘’‚‛′ʼ‹›", `"`: "“”„‟«»", "-": "‐‒–—―−", "/": "⁄",
		"ae": "æ", "d": "đð", "h": "ħ", "l": "ł", "o": "ø", "oe": "œ", "ss": "ß", "t": "ŧ", "th": "þ",
		"е": "ёѐ", "и": "ѝ", "ا": "آأإٱ", "": "ـ",
	} {
		for _, r := range runes {
			all[r] = plain
		}
	}
	return all
}()

// accents are the marks that readers do without: the generic diacritics, and the vowel points of Hebrew and Arabic.
// The marks of other scripts, such as Japanese dakuten and Indic vowel signs, tell letters apart.
var accents = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x0300, Hi: 0x036f, Stride: 1}, {Lo: 0x0591, Hi: 0x05c7, Stride: 1}, {Lo: 0x064b, Hi: 0x0670, Stride: 1},
	{Lo: 0x1ab0, Hi: 0x1aff, Stride: 1}, {Lo: 0x1dc0, Hi: 0x1dff, Stride: 1}, {Lo: 0xfe00, Hi: 0xfe2f, Stride: 1},
}}

// Match returns s as it is searched: in one letter case, with no accents or invisible characters,
// and with the punctuation of a keyboard. For ASCII that is its lower case.
func Match(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	key := make([]byte, 0, len(s))
	for _, r := range Name(norm.NFKC.String(s)) {
		if r < utf8.RuneSelf {
			key = append(key, byte(r))
		} else {
			key = appendTyped(key, r)
		}
	}
	return string(key)
}

// Joined returns one key in which either text can be searched.
func Joined(first, second string) string { return Match(first) + Joint + Match(second) }

func appendTyped(key []byte, r rune) []byte {
	if unicode.In(r, unicode.Latin, unicode.Greek) {
		r, _ = utf8.DecodeRuneInString(norm.NFD.String(string(r)))
	}
	if plain, ok := typedAs[r]; ok {
		return append(key, plain...)
	}
	if unicode.Is(accents, r) && unicode.IsMark(r) || unicode.Is(unicode.Cf, r) {
		return key
	}
	return utf8.AppendRune(key, r)
}

// Index returns the byte offset in s of the first match of any of the words, or -1.
func Index(s string, words []string) int {
	key, first := Match(s), -1
	for _, word := range words {
		if at := strings.Index(key, Match(word)); at >= 0 && (first < 0 || at < first) {
			first = at
		}
	}
	if first < 0 || isASCII(s) {
		return first
	}
	// A character and its marks may be longer or shorter than their key.
	for at := 0; at < len(s); {
		size := norm.NFKC.NextBoundaryInString(s[at:], true)
		if first -= len(Match(s[at : at+size])); first < 0 {
			return at
		}
		at += size
	}
	return len(s)
}
