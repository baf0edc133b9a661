package search

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/query"
)

// Pasted text can look like conditions, as "mvn -Pdocs" and "failed status:500" do. So the database also looks for the whole input.

// literal returns the terms that take the whole input for one phrase, and whether any issue meets them.
func literal(ctx context.Context, tx *store.Tx, in Input) (whole terms, found bool, err error) {
	s := &inDatabase{tx: tx, terms: terms{words: query.Words{{Text: in.Query, Phrase: true}}, given: in.Filter}}
	// Mostly there is none at all, which one look-up tells without compiling the filter.
	scope, err := query.Everywhere(ctx, tx)
	if err != nil {
		return whole, false, err
	}
	if c, err := anywhere(s.words, scope.Projects()).in(ctx, tx).rare(); err != nil || c.few && len(c.ids) == 0 {
		return whole, false, err
	}
	window, err := s.order().Window(store.PageArgs{First: new(1)})
	if err != nil {
		return whole, false, err
	}
	page, err := s.page(ctx, window)
	return s.terms, len(page.Items) > 0, err
}

// orLiteral returns the terms widened by the issues that hold the whole input. Those hold its words anyway.
// It looks for one first, since an OR would keep the conditions from their indexes.
func (t terms) orLiteral(ctx context.Context, tx *store.Tx, in Input) (terms, error) {
	if t.rest == nil {
		return t, nil
	}
	whole, found, err := literal(ctx, tx, in)
	if found {
		t.rest = &issue.Filter{Or: []*issue.Filter{t.rest, {Anywhere: &whole.words[0]}}}
	}
	return t, err
}
