package issue

import (
	"regexp"
	"strconv"
	"strings"
)

var wellFormedNumber = regexp.MustCompile(`^#?[1-9][0-9]{0,8}$`)

// MayIdentify reports whether a word has the form of an issue's key or number: WEB-12, 12 or #12.
func MayIdentify(word string) bool { return ParseKey(word) != "" || ParseNumber(word) > 0 }

// ParseNumber returns the number that a word such as 12 or #12 is, or zero.
func ParseNumber(word string) (number int) {
	if wellFormedNumber.MatchString(word) {
		number, _ = strconv.Atoi(strings.TrimPrefix(word, "#"))
	}
	return number
}
