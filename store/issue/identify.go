package issue

import (
	"context"
	"regexp"
	"strconv"

	"github.com/docket/docket/store"
)

var wellFormedNumber = regexp.MustCompile(`^#?([1-9][0-9]{0,8})$`)

// MayIdentify reports whether a word has the form of an issue's key or number: WEB-12, 12 or #12.
func MayIdentify(word string) bool { return ParseKey(word) != "" || wellFormedNumber.MatchString(word) }

// IdentifiedBy returns the issue with a key that it has or once had, or those of some projects that have a number.
func IdentifiedBy(ctx context.Context, tx *store.Tx, word string, projects []store.ID) ([]store.ID, error) {
	digits := wellFormedNumber.FindStringSubmatch(word)
	if digits == nil {
		return store.Values[store.ID](ctx, tx, store.SQL("SELECT issue_id FROM issue_key WHERE key = ?", ParseKey(word)))
	}
	number, _ := strconv.Atoi(digits[1])
	return store.Values[store.ID](ctx, tx, store.SQL("SELECT id FROM issue WHERE project_id = ANY(?) AND number = ?", projects, number))
}
