package query

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

// textTerm is one text of a filter, until together has joined it with the others that have to hold.
type textTerm struct {
	store.Query
	word       issue.Word
	inComments bool
}

// text compiles a text that is a phrase, or else a word of a query.
func (c *compiler) text(at string, text *string, phrase bool) []store.Query {
	if c.OptionalText(at, text, maxFilterText); store.Deref(text) == "" || c.Err != nil {
		return nil
	}
	word := issue.Word{Text: *text, Phrase: phrase}
	return []store.Query{textTerm{Words{word}.Condition(), word, false}}
}

// anywhere compiles a word of a search.
func anywhere(word *issue.Word) []store.Query {
	if word == nil {
		return nil
	}
	return []store.Query{textTerm{Anywhere{*word}.Condition(), *word, true}}
}

// together makes one term of the texts among conditions that all have to hold. Words that are each common may be rare together.
func (c *compiler) together(conditions []store.Query) []store.Query {
	var plain, searched Words
	conditions = slices.DeleteFunc(conditions, func(condition store.Query) bool {
		t, ok := condition.(textTerm)
		if t.inComments {
			searched = append(searched, t.word)
		} else if ok {
			plain = append(plain, t.word)
		}
		return ok
	})
	if plain != nil {
		conditions = append(conditions, c.holding(plain.Condition(), plain.IDs))
	}
	if words := Anywhere(searched); words != nil {
		conditions = append(conditions, c.holding(words.Condition(), words.IDs))
	}
	return conditions
}

// holding returns the term for some words, given their test for the issue i and their query of the indexes.
func (c *compiler) holding(test store.Query, matches func(projects []store.ID, most *int) store.Query) store.Query {
	if c.projects == nil || c.Err != nil {
		return test
	}
	ids, rare, err := Rare(c.ctx, c.tx, func(most *int) store.Query { return matches(c.projects, most) })
	if c.Fail(err); rare {
		return listed(ids)
	}
	return term{Query: test, ids: store.SQL("ARRAY(?)", matches(c.projects, nil))}
}

// Rare returns the ids that a query of the trigram indexes selects, unless they are too many to start a statement from.
// The query takes a limit, and may select NULL to say that it would pass it.
func Rare(ctx context.Context, tx *store.Tx, query func(most *int) store.Query) (ids []store.ID, rare bool, err error) {
	ids, err = store.Values[store.ID](ctx, tx, query(new(rareMatches+1)))
	return store.Unique(ids), len(ids) <= rareMatches && !slices.Contains(ids, store.ID{}), err
}
