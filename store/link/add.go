package link

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/issue"
)

// Wanted is a link between two issues of its type's space.
type Wanted struct {
	Type           *catalog.LinkType
	Source, Target *issue.Issue
}

// AddMissing imports those of the links that do not exist, and returns how many that was.
// The caller has read the issues under their projects' locks.
func AddMissing(ctx context.Context, tx *store.Tx, wanted []Wanted) (int, error) {
	sources := store.Unique(store.Map(wanted, func(w Wanted) store.ID { return w.Source.ID }))
	ends, err := Load(ctx, tx, sources)
	if err != nil {
		return 0, err
	}
	type pair struct{ linkType, source, target store.ID }
	exists := map[pair]bool{}
	for n, id := range sources {
		for _, end := range ends[n] {
			if end.Direction == issue.Outward {
				exists[pair{end.TypeID, id, end.OtherID}] = true
			} else {
				exists[pair{end.TypeID, end.OtherID, id}] = true
			}
		}
	}
	var added []*Link
	var recorded []change.Change
	for _, w := range wanted {
		this, reverse := pair{w.Type.ID, w.Source.ID, w.Target.ID}, pair{w.Type.ID, w.Target.ID, w.Source.ID}
		if this == reverse || exists[this] || w.Type.Symmetric() && exists[reverse] {
			continue
		}
		exists[this] = true
		added = append(added, &Link{ID: store.NewID(), SpaceID: w.Type.SpaceID, TypeID: w.Type.ID, SourceID: w.Source.ID, TargetID: w.Target.ID})
		for _, c := range changes(w.Type, w.Source, w.Target, true) {
			c.Imported, c.Revision = true, nil
			recorded = append(recorded, c)
		}
	}
	store.Insert(tx, added...)
	change.Record(tx, recorded...)
	return len(added), nil
}
