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

// terms are what a search asks for: words to find, and a filter that holds all its other conditions.
type terms struct {
	words  query.Words
	filter *issue.Filter
}

func parse(ctx context.Context, tx *store.Tx, in Input) (terms, error) {
	words, rest, err := language.Search(ctx, tx, "query", in.Query)
	if err != nil {
		return terms{}, err
	}
	t := terms{words, in.Filter}
	if rest != nil {
		t.require(rest)
	}
	return t, nil
}

// require adds to a copy of the filter, whose own conditions so keep their paths in errors.
func (t *terms) require(more *issue.Filter) {
	t.filter = new(*cmp.Or(t.filter, &issue.Filter{}))
	t.filter.And = append(slices.Clip(t.filter.And), more)
}

// condition returns the filter as a condition on the issue i.
func (t terms) condition(ctx context.Context, tx *store.Tx) (store.Query, error) {
	return query.CurrentCondition(ctx, tx, t.filter, t.words.Keys()...)
}

// text returns the words as the search service gets them.
func (t terms) text() string {
	return strings.Join(store.Map(t.words, func(word language.Word) string {
		if word.Phrase {
			return `"` + word.Text + `"`
		}
		return word.Text
	}), " ")
}
