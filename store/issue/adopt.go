package issue

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
)

// Adoption is a parent that an issue had before it came here.
type Adoption struct{ Child, Parent *Issue }

// Adopt gives issues their former parents, and returns how many it gave. That is no edit, so it leaves their
// update times and histories alone. It passes over a child that has a parent, and a pair that the project's
// rules forbid or that would close a loop. The caller has read the issues under their project's lock.
func Adopt(ctx context.Context, tx *store.Tx, adoptions []Adoption) (int, error) {
	e, err := newEditor(ctx, tx)
	if err != nil {
		return 0, err
	}
	var drafts []*draft
	seen := map[store.ID]bool{}
	for _, a := range adoptions {
		if a.Child.ParentID.IsZero() && !seen[a.Child.ID] && e.checkPair("", a.Parent, a.Child) == nil {
			seen[a.Child.ID] = true
			drafts = append(drafts, e.draft(a.Child, &Patch{ParentID: graphql.OmittableOf(new(a.Parent.ID.String()))}))
		}
	}
	if err := e.prepare(ctx, drafts); err != nil {
		return 0, err
	}
	drafts = store.Filter(drafts, func(d *draft) bool { return e.apply(d) == nil })
	e.save(change.Change{Kind: change.IssueUpdated, Imported: true}, drafts...)
	return len(drafts), nil
}
