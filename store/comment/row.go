package comment

import (
	"strings"
	"unicode/utf8"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store/textkey"
)

// row is a comment with the column that only search reads.
type row struct {
	bun.BaseModel `bun:"table:comment"`
	Comment
	// Folded is nil for a body in ASCII, which the database folds itself.
	Folded *string
}

func rowOf(c *Comment) *row {
	r := &row{Comment: *c}
	if strings.ContainsFunc(c.Body, func(r rune) bool { return r >= utf8.RuneSelf }) {
		r.Folded = new(textkey.Match(c.Body))
	}
	return r
}
