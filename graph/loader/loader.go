// Package loader holds what the resolvers of one response share: a read-only transaction and its dataloaders.
//
// A resolver already has every parent of its level, so there is nothing to wait for within one root field.
// The dataloaders batch across root fields, which run concurrently: keys are collected until every root field
// is waiting or done, and each loader then reads its keys in one statement. No timer is involved, so the
// same query always takes the same statements.
package loader

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/activity"
	"github.com/docket/docket/store/attachment"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/link"
)

// Loaders read one snapshot of the database, and each key once.
type Loaders struct {
	Tx *store.Tx

	Issues          *Loader[store.ID, *issue.Issue]
	IssuesWithTrash *Loader[store.ID, *issue.Issue]
	Comments        *Loader[store.ID, *comment.Comment]
	LongTexts       *Loader[store.ID, string]
	Descriptions    *Loader[store.ID, *string]
	Values          *Loader[store.ID, []*field.Value]
	Links           *Loader[store.ID, []*link.End]
	Attachments     *Loader[store.ID, []*attachment.Attachment]

	// ViewLists counts the saved views whose issues the response lists.
	ViewLists atomic.Int64

	counted    sync.Once
	rootFields int
	barrier    barrier
	named      sync.Map // loaderName → *Loader
}

type contextKey struct{}

// With returns a context that carries fresh loaders on a transaction, for a response or a mutation's payload.
func With(ctx context.Context, tx *store.Tx) context.Context {
	l := &Loaders{Tx: tx}
	l.Issues = byID(l, store.ByID[issue.Issue])
	l.IssuesWithTrash = byID(l, issue.LoadWithTrash)
	l.Comments = byID(l, store.ByID[comment.Comment])
	l.LongTexts = byID(l, activity.LongTexts)
	l.Descriptions = byID(l, issue.Descriptions)
	l.Values = byID(l, field.Load)
	l.Links = byID(l, link.Load)
	l.Attachments = byID(l, attachment.Load)
	return context.WithValue(ctx, contextKey{}, l)
}

// For returns the context's loaders.
func For(ctx context.Context) *Loaders {
	loaders, _ := ctx.Value(contextKey{}).(*Loaders)
	return loaders
}

// byID returns a loader for which the zero id, a null reference, has the zero value.
func byID[V any](l *Loaders, fetch func(context.Context, *store.Tx, []store.ID) ([]V, error)) *Loader[store.ID, V] {
	return &Loader[store.ID, V]{barrier: &l.barrier, isNull: store.ID.IsZero, fetch: func(ctx context.Context, ids []store.ID) ([]V, error) {
		return fetch(ctx, l.Tx, ids)
	}}
}
