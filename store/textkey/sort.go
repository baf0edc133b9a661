package textkey

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

const (
	// Collated ends every sort key that is more than the lower case of an ASCII text. It puts "résumé" just after "resume".
	Collated = "\x01"
	// maxSortKey is in bytes, and fits an index entry. A name reaches it only with characters that stand for whole words.
	maxSortKey = 2000

	alphanumerics = "0123456789abcdefghijklmnopqrstuvwxyz"
	// symbol comes just before the digits.
	symbol = '/'
)

// Sort returns a key that puts texts in the order of a dictionary, for no language in particular.
//
// A whole collation key is several times as long as its text, and every drag writes the title's to an index. So ASCII
// stands for itself here, in lower case, and each other letter becomes one character with the value of its primary weight.
func Sort(s string) string {
	if s = Name(s); isASCII(s) {
		return s
	}
	var key []byte
	for s = Match(s); s != ""; {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case needsWeight(r):
			// Thai and Lao write some vowels before the consonant that they sort after, so letters are weighed in runs.
			size = len(s) - len(strings.TrimLeftFunc(s, needsWeight))
			for _, weight := range primaryWeights(s[:size]) {
				key = appendWeight(key, weight)
			}
		case r >= utf8.RuneSelf && !unicode.IsLetter(r):
			key = utf8.AppendRune(append(key, symbol), r)
		default:
			key = utf8.AppendRune(key, r)
		}
		s = s[size:]
	}
	return strings.ToValidUTF8(string(key[:min(len(key), maxSortKey)]), "") + Collated
}

// AsSortKey returns a sort key as it is, and the sort key of any other text.
func AsSortKey(s string) string {
	if strings.HasSuffix(s, Collated) {
		return s
	}
	return Sort(s)
}

// needsWeight leaves out Han and Hangul, whose code points are in order.
func needsWeight(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.L, unicode.M, unicode.Nd) && !unicode.In(r, unicode.Han, unicode.Hangul)
}

// appendWeight places a weight among those of ASCII: ŋ follows everything that starts with n.
func appendWeight(key []byte, weight rune) []byte {
	switch n, exact := slices.BinarySearch(asciiWeights(), weight); {
	case exact:
		return append(key, alphanumerics[n])
	case n == 0:
		key = append(key, symbol)
	case n < len(alphanumerics):
		key = utf8.AppendRune(append(key, alphanumerics[n-1]), unicode.MaxRune)
	}
	return utf8.AppendRune(key, weight)
}

var asciiWeights = sync.OnceValue(func() []rune { return primaryWeights(alphanumerics) })

// A collator serves one goroutine at a time.
var collators = sync.Pool{New: func() any { return collate.New(language.Und, collate.Loose) }}

// primaryWeights reads the first level of a collation key. A weight has two bytes, or three where the first bit is set.
func primaryWeights(s string) (weights []rune) {
	collator := collators.Get().(*collate.Collator)
	defer collators.Put(collator)
	for key := collator.KeyFromString(new(collate.Buffer), s); len(key) >= 2; key = key[2:] {
		weight := rune(key[0])<<8 | rune(key[1])
		if weight == 0 {
			break
		}
		if weight >= 0x8000 {
			weight, key = 0x10000+(weight&0x7ff)<<8+rune(key[2]), key[1:] // Past the surrogates, which are no characters.
		}
		weights = append(weights, weight)
	}
	return weights
}
