package store

import (
	"context"

	"github.com/docket/docket/store/fault"
)

// KindsOf returns, for each id, which kind of row in the view node holds it, or "". It does not check spaces.
func KindsOf(ctx context.Context, tx *Tx, ids []ID) ([]string, error) {
	type row struct{ Kind string }
	rows, err := Related[row](ctx, tx, ids, SQL("SELECT kind FROM node WHERE id = owner.id LIMIT 1"))
	return Map(rows, func(found []*row) string { return Deref(First(found)).Kind }), err
}

// ChosenID returns the id that a client chose for something new, or a new one where it chose none.
func ChosenID(chosen *string) (ID, error) {
	if chosen == nil {
		return NewID(), nil
	}
	if id := ParseID(*chosen); !id.IsZero() {
		return id, nil
	}
	return ID{}, fault.Invalid("id", "The id %.80q is not a UUID, or is the nil UUID.", *chosen)
}

// IDTaken refuses a client-chosen id that something else holds.
func IDTaken(id ID) error {
	return fault.New(fault.AlreadyExists, "Something else already has the id %s.", id).At("id")
}
