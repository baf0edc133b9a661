package store

import "context"

// lend returns ctx for one call to pgx, and a function to call when that has returned. A connection keeps the
// last context that it was given, which would keep all the rows that the context's request has loaded.
func lend(ctx context.Context) (lent context.Context, takeBack func()) {
	loan := &struct{ context.Context }{ctx}
	return loan, func() { loan.Context = context.Background() }
}
