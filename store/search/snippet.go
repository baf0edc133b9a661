package search

import (
	"context"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/textkey"
)

// The most characters that a snippet has before its match, and from the start of that on.
const snippetBefore, snippetAfter = 60, 140

// Snippets returns, for each issue of the page, the text around its first match outside the title, or nil. It takes one statement.
// The description comes before the comments, and a text with all the words before one with only some.
func (r *Result) Snippets(ctx context.Context) ([]*string, error) {
	snippets := make([]*string, len(r.Items))
	if len(r.words) == 0 {
		return snippets, nil
	}
	type source struct{ Body string }
	sources, err := store.Related[source](ctx, r.tx, store.Map(r.Items, issue.IDOf), store.SQL(`
		SELECT body FROM (
			SELECT description AS body, split_part(folded, ?0, 2) AS folded, NULL AS created_at FROM issue_text WHERE issue_id = owner.id
			UNION ALL SELECT body, searched(folded, body), created_at FROM stored_comment WHERE issue_id = owner.id) AS text
		WHERE folded LIKE ANY(?1) AND body IS NOT NULL ORDER BY folded LIKE ALL(?1) DESC, created_at NULLS FIRST LIMIT 1`,
		textkey.Joint, r.words.Patterns()))
	for n, found := range sources {
		if len(found) > 0 {
			snippets[n] = new(around(found[0].Body, max(0, textkey.Index(found[0].Body, r.words.Texts()))))
		}
	}
	return snippets, err
}

// around returns the text near a byte offset on one line, with an ellipsis where it is cut.
func around(text string, at int) string {
	start, end := at, at
	for range snippetBefore {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	for range snippetAfter {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	before, after := text[start:at], text[at:end]
	// A cut falls between words, where the text has any spaces.
	if start > 0 {
		before = "…" + strings.TrimLeftFunc(before[max(0, strings.IndexFunc(before, unicode.IsSpace)):], unicode.IsSpace)
	}
	if end < len(text) {
		if space := strings.LastIndexFunc(after, unicode.IsSpace); space > len(after)/2 {
			after = after[:space]
		}
		after = strings.TrimRightFunc(after, unicode.IsSpace) + "…"
	}
	return strings.Join(strings.Fields(before+after), " ")
}
