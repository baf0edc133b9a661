package textkey

import "golang.org/x/text/unicode/norm"

// Growth returns about how many bytes longer than s its Match is, without building that.
// A few characters stand for whole words, and take up to eleven times their bytes there.
func Growth(s string) (bytes int) {
	if isASCII(s) {
		return 0
	}
	for s != "" {
		character := norm.NFKC.PropertiesString(s)
		size := max(character.Size(), 1)
		// Shorter decompositions are mostly letters with accents, which Match drops.
		if spelled := len(character.Decomposition()); spelled > 2*size {
			bytes += spelled - size
		}
		s = s[size:]
	}
	return bytes
}
