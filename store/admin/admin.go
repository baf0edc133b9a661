// Package admin holds the operations that span features. None leaves an issue, a deleted issue or a column
// pointing at nothing: each either refuses with IN_USE and says what uses the thing, or replaces it in the same transaction.
package admin

import (
	"context"
	"strings"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/view"
)

// DeleteInput names something to delete, and what takes its place.
type DeleteInput struct {
	ID            string
	ReplacementID *string
}

// replacement returns the entity that the input field replacementId names, or nil where it names none. Saved views follow it.
func replacement[T any, P store.Entity[T]](ctx context.Context, tx *store.Tx, kind *store.Cached[T], deleted store.Entry, ref *string) (*T, error) {
	if ref == nil {
		return nil, nil
	}
	heir, err := kind.FindIn(ctx, tx, deleted.SpaceID, "replacementId", *ref)
	if err != nil {
		return nil, err
	}
	if P(heir).Identity() == deleted {
		return nil, fault.Invalid("replacementId", "A %s cannot replace itself.", kind.Noun)
	}
	view.Replace(tx, deleted.ID, P(heir).Identity().ID)
	return heir, nil
}

// unused refuses with IN_USE where any issue is among holders, or where there are other users. advice says what to do about it.
func unused(ctx context.Context, tx *store.Tx, noun, name, advice string, holders issue.Holding, users ...string) error {
	issues, err := holders.Describe(ctx, tx)
	if err != nil {
		return err
	}
	if issues != "" {
		users = append(users, issues)
	}
	return inUse(noun, name, advice, users)
}

func inUse(noun, name, advice string, users []string) error {
	if len(users) == 0 {
		return nil
	}
	return fault.New(fault.InUse, "The %s %q is used by %s. %s", noun, name, strings.Join(users, "; "), advice)
}

func remove(tx *store.Tx, entity any) { tx.Queue(store.Bun.NewDelete().Model(entity).WherePK()) }
