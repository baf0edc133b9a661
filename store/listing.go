package store

import (
	"context"

	"github.com/uptrace/bun"
)

// Listing reads the same window of several lists, each part in one statement and only when it is asked for.
type Listing[T any] struct {
	Pages  func(context.Context) ([]Page[T], error)
	Counts func(context.Context) ([]int, error)
}

// ListRelated returns the listing of each owner's rows. The query calls its owner's id owner.id.
func ListRelated[T any](tx *Tx, owners []ID, order Order[*T], args PageArgs, query func() *bun.SelectQuery) (Listing[*T], error) {
	window, err := order.Window(args)
	return Listing[*T]{
		Pages: func(ctx context.Context) ([]Page[*T], error) {
			return window.Load(len(owners), func(seek Seek) ([][]*T, error) {
				return Related[T](ctx, tx, owners, seek.Apply(query()))
			})
		},
		Counts: func(ctx context.Context) ([]int, error) {
			return Counts(ctx, tx, len(owners), ForEach(owners, SQL("SELECT count(*) FROM (?) AS q", query())))
		},
	}, err
}

// Counts adds up a query's column "count" for each of n lists. Its first column is the number of the list, from 1.
func Counts(ctx context.Context, tx *Tx, n int, q Query) ([]int, error) {
	type row struct{ Count int }
	lists, err := Lists[row](ctx, tx, n, q)
	return Map(lists, func(rows []*row) (sum int) {
		for _, row := range rows {
			sum += row.Count
		}
		return sum
	}), err
}
