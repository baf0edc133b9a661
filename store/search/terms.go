package search

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/language"
	"github.com/docket/docket/store/issue/query"
)

// terms are what a search asks for: words to find, the rest of its query, and its filter. The last two may be nil.
type terms struct {
	words       query.Words
	rest, given *issue.Filter
}

func parse(ctx context.Context, tx *store.Tx, in Input) (terms, error) {
	words, rest, err := language.Search(ctx, tx, "query", in.Query)
	return terms{words, rest, in.Filter}, err
}

// filter returns all but the words. It adds to a copy of the given filter, whose own conditions so keep their paths in errors.
func (t terms) filter() *issue.Filter {
	if t.rest == nil {
		return t.given
	}
	f := new(*cmp.Or(t.given, &issue.Filter{}))
	f.And = append(slices.Clip(f.And), t.rest)
	return f
}

// shown returns the words that a snippet looks for, which include those under OR.
func (t terms) shown() query.Words { return slices.Concat(t.words, wanted(t.rest)) }

func wanted(f *issue.Filter) query.Words {
	if f == nil {
		return nil
	}
	words := slices.Concat(store.Map(slices.Concat(f.And, f.Or), wanted)...)
	if f.Anywhere != nil {
		words = append(words, *f.Anywhere)
	}
	return words
}

// condition returns the filter as a condition on the issue i.
func (t terms) condition(ctx context.Context, tx *store.Tx) (store.Query, error) {
	return query.CurrentCondition(ctx, tx, t.filter(), t.words.Keys()...)
}

// text returns the words as the search service gets them.
func (t terms) text() string {
	return strings.Join(store.Map(t.words, func(word issue.Word) string {
		if word.Phrase {
			return `"` + word.Text + `"`
		}
		return word.Text
	}), " ")
}
