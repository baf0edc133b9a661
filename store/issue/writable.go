package issue

import (
	"context"

	"github.com/docket/docket/store"
)

// CheckWritable refuses what LockOne would refuse at present, but takes no lock. It lets an operation
// do slow work before it locks.
func CheckWritable(ctx context.Context, tx *store.Tx, field, ref string) error {
	ids, err := IDs(ctx, tx, ref)
	if err != nil {
		return err
	}
	found, err := store.Get[Issue](ctx, tx, ids[0])
	if err != nil {
		return err
	}
	return writable(ctx, tx, found, Ref{field, ref})
}
