package query

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue/language"
)

// textTerm is one text of a filter, until together has joined it with the others that have to hold.
type textTerm struct {
	store.Query
	word language.Word
}

// text compiles a text that is a phrase, or else a word of a query.
func (c *compiler) text(at string, text *string, phrase bool) []store.Query {
	if c.OptionalText(at, text, maxFilterText); store.Deref(text) == "" || c.Err != nil {
		return nil
	}
	word := language.Word{Text: *text, Phrase: phrase}
	return []store.Query{textTerm{Words{word}.Condition(), word}}
}

// together makes one term of the texts among conditions that all have to hold. Words that are each common may be rare together.
func (c *compiler) together(conditions []store.Query) []store.Query {
	var words Words
	conditions = slices.DeleteFunc(conditions, func(condition store.Query) bool {
		t, ok := condition.(textTerm)
		if ok {
			words = append(words, t.word)
		}
		return ok
	})
	switch {
	case words == nil || c.Err != nil:
		return conditions
	case c.projects == nil:
		return append(conditions, words.Condition())
	}
	ids, rare, err := Rare(c.ctx, c.tx, func(most *int) store.Query { return words.IDs(c.projects, most) })
	if c.Fail(err); rare {
		return append(conditions, listed(ids))
	}
	return append(conditions, term{Query: words.Condition(), ids: store.SQL("ARRAY(?)", words.IDs(c.projects, nil))})
}

// Rare returns the ids that a query of the trigram indexes selects, unless they are too many to start a statement from.
// The query takes a limit, and may select NULL to say that it would pass it.
func Rare(ctx context.Context, tx *store.Tx, query func(most *int) store.Query) (ids []store.ID, rare bool, err error) {
	ids, err = store.Values[store.ID](ctx, tx, query(new(rareMatches+1)))
	return store.Unique(ids), len(ids) <= rareMatches && !slices.Contains(ids, store.ID{}), err
}
