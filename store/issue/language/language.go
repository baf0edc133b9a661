// Package language reads and writes the query language, which docs/queries.md describes:
//
//	login "exact phrase" -flaky assignee:@me status:"In Progress",Done (type:Bug OR priority:>=high) due:<+7d
//
// A query compiles to an [issue.Filter], so package query remains the one engine. Each step works on a tree of nodes:
//
//	text   --parse----> tree --bind--> tree of ids --build--> filter
//	filter --describe-> tree           tree of ids --name---> tree --print--> text
//
// A tree of ids still holds @me, the active sprint and relative dates. Printed as it is, it is what a saved view stores.
package language

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

// Expand returns the filter in an input field with its queries compiled, and with ids in place of names.
// It leaves its argument as it is.
func Expand(ctx context.Context, tx *store.Tx, at string, filter *issue.Filter) (*issue.Filter, error) {
	v := newVocabulary(ctx, tx, store.ID{})
	expanded := v.expand(at, filter)
	return expanded, v.Err
}

// Search splits the query in an input field into the words that every match holds, and a filter for all the rest.
// That is nil where nothing is left. Words under OR or a minus sign belong to the rest, and match comments too.
func Search(ctx context.Context, tx *store.Tx, at, query string) (words []issue.Word, rest *issue.Filter, err error) {
	v := newVocabulary(ctx, tx, store.ID{})
	v.inComments = true
	var others []*node
	for _, n := range v.parse(at, query).operands(allOf) {
		if n.kind != word {
			others = append(others, n)
		} else if n.name.text != "" {
			words = append(words, n.word())
		}
	}
	if others != nil {
		rest = v.build(v.bind(join(allOf, others)))
	}
	return words, rest, v.Err
}
