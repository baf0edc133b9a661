package issue

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
)

// rareText is how many matches of a text are worth fetching from the trigram index. A commoner text fills
// a page sooner when the list is read in its own order.
const rareText = 2000

// WithRareText answers the issues of some projects, deleted ones too, whose folded text matches a LIKE pattern.
// Where they are too many, it reports that the text is not rare.
func WithRareText(ctx context.Context, tx *store.Tx, pattern string, projects []store.ID) (ids []store.ID, rare bool, err error) {
	ids, err = store.Values[store.ID](ctx, tx, store.SQL("SELECT issues_with_text(?, ?, ?)", pattern, projects, rareText+1))
	return ids, len(ids) <= rareText && !slices.Contains(ids, store.ID{}), err
}

// HasText answers the condition that the folded text of the issue i matches a LIKE pattern.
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
		listed := store.SQL("i.id = ANY(?)", ids)
		return []store.Query{term{Query: listed, joined: listed, few: true}}
	}
	return []store.Query{term{Query: HasText(pattern), joined: store.SQL("i.id = ANY(ARRAY(SELECT issues_with_text(?, ?, NULL)))", pattern, c.projects)}}
}
