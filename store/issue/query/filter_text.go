package query

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
)

// WithRareText returns the issues of some projects, deleted ones too, whose folded text matches a LIKE pattern.
// Where they are too many, it reports that the text is not rare.
func WithRareText(ctx context.Context, tx *store.Tx, pattern string, projects []store.ID) (ids []store.ID, rare bool, err error) {
	ids, err = store.Values[store.ID](ctx, tx, store.SQL("SELECT issues_with_text(?, ?, ?)", pattern, projects, rareMatches+1))
	return ids, len(ids) <= rareMatches && !slices.Contains(ids, store.ID{}), err
}

// HasText returns the condition that the folded text of the issue i matches a LIKE pattern.
func HasText(pattern string) store.Query {
	return store.SQL("(SELECT folded LIKE ? FROM issue_text WHERE issue_id = i.id)", pattern)
}

func (c *compiler) text(at string, text *string) []store.Query {
	if c.OptionalText(at, text, maxFilterText); store.Deref(text) == "" || c.Err != nil {
		return nil
	}
	pattern := store.Containing(*text)
	if c.projects == nil {
		return []store.Query{HasText(pattern)}
	}
	ids, rare, err := WithRareText(c.ctx, c.tx, pattern, c.projects)
	if c.Fail(err); rare {
		return []store.Query{listed(ids)}
	}
	return []store.Query{term{Query: HasText(pattern), ids: store.SQL("ARRAY(SELECT issues_with_text(?, ?, NULL))", pattern, c.projects)}}
}
