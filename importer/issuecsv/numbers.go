package issuecsv

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

var (
	plainNumber = regexp.MustCompile(`^[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?$`)
	// groupedNumber has its thousands set apart, like 1,234.5, 1.234,5 or 1 234,5.
	groupedNumber = regexp.MustCompile(`^([-+]?[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+|(?: \d{3})+))([.,]\d+)?$`)
	// quantity leaves out what would not read the same as a number: 007, version 1.10, a long account number.
	// Jira writes ten million and more as 1.0E7.
	quantity = regexp.MustCompile(`^-?(0|[1-9]\d{0,11})([.,](0|\d{0,5}[1-9]))?$|^-?\d[.,]\d+[eE][-+]?\d{1,2}$`)
)

// parseNumber takes a decimal point or comma. continental says that the file may
// come from a spreadsheet that sets thousands apart with points.
func parseNumber(text string, continental bool) (float64, error) {
	text = strings.TrimSpace(norm.NFKC.String(text))
	grouped := groupedNumber.FindStringSubmatch(text)
	switch plain := plainNumber.MatchString(text); {
	case plain && grouped != nil && (continental || strings.Contains(text, ",")):
		return 0, errors.New("could hold thousands or a fraction; write thousands with no separator, and a fraction with a fourth decimal")
	case !plain && grouped != nil:
		text = strings.NewReplacer(",", "", ".", "", " ", "").Replace(grouped[1]) + grouped[2]
	case !plain:
		return 0, errors.New("is not a number")
	}
	n, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil {
		return 0, errors.New("is too large a number")
	}
	return n, nil
}
