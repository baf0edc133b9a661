package catalog

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// AddLabels gives a space those of the labels that it lacks, going by name. It returns all that it had, and the new ones. It needs MEMBER.
func AddLabels(ctx context.Context, tx *store.Tx, spaceID string, names []string) (present, added []*Label, err error) {
	space, err := Lock(ctx, tx, spaceID, access.Member)
	if err != nil {
		return nil, nil, err
	}
	if present, err = Labels.Of(ctx, tx, space); err != nil {
		return nil, nil, err
	}
	taken := make(map[string]bool, len(present))
	for _, label := range present {
		taken[store.Fold(label.Name)] = true
	}
	var check store.Check
	for _, name := range names {
		if name = check.Name("name", name); !taken[store.Fold(name)] {
			taken[store.Fold(name)], added = true, append(added, &Label{Named: named(space, name)})
		}
	}
	tx.Reconfigure(space)
	store.Insert(tx, added...)
	return present, added, check.Err
}
