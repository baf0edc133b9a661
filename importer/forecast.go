package importer

import (
	"cmp"
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/imported"
	"github.com/docket/docket/store/issue"
)

// forecast fills a dry run's report with what the steps after the preparation would add.
type forecast struct {
	*job
	// queued holds the type that each queued row's issue would get.
	queued map[*entry]store.ID
}

func (j *job) forecast(ctx context.Context) error {
	f := forecast{job: j, queued: map[*entry]store.ID{}}
	relations, err := f.countIssues()
	if err != nil {
		return err
	}
	tx := j.db.Reader(j.actor)
	defer tx.Close(ctx)
	for batch := range slices.Chunk(relations, store.MaxBatch) {
		unseen, err := imported.Unseen(ctx, tx, j.Space, j.projectID, batch)
		if err := cmp.Or(err, f.countRelations(ctx, tx, unseen)); err != nil {
			return err
		}
	}
	for after := (store.ID{}); ; {
		earlier, err := imported.NextPending(ctx, tx, j.Space, j.projectID, after)
		if err != nil || len(earlier) == 0 {
			return err
		}
		if err := f.countRelations(ctx, tx, earlier); err != nil {
			return err
		}
		after = earlier[len(earlier)-1].ID
	}
}

// countIssues returns the queued rows' relations, each once.
func (f forecast) countIssues() ([]imported.Relation, error) {
	usual := store.Deref(store.First(store.Filter(f.hierarchy.types, func(t *catalog.IssueType) bool { return t.IsDefault })))
	var relations []imported.Relation
	seen := map[store.ID]bool{}
	for _, e := range f.queue {
		record, err := f.spool.get(e.at)
		if err != nil {
			return nil, err
		}
		f.report.Issues++
		f.report.Comments += len(record.Comments)
		f.queued[e] = cmp.Or(f.found.types.get(record.Type), usual.ID)
		for _, r := range f.relationsOf(record) {
			if id := r.ID(); !seen[id] {
				seen[id], relations = true, append(relations, r)
			}
		}
	}
	return relations, nil
}

func (f forecast) countRelations(ctx context.Context, tx *store.Tx, batch []*imported.Pending) error {
	sources, targets, err := f.endsOf(ctx, tx, batch)
	if err != nil {
		return err
	}
	// end returns nil for an issue that is out of reach, and false for one that would not have come.
	end := func(name string, id store.ID, stored *issue.Issue) (*issue.Issue, bool) {
		if typeID, queued := f.queued[f.byName[name]]; queued {
			return &issue.Issue{TypeID: typeID}, true
		}
		return stored, !id.IsZero()
	}
	for n, r := range batch {
		source, hasSource := end(r.Source, r.SourceID, sources[n])
		target, hasTarget := end(r.Target, r.TargetID, targets[n])
		switch {
		case !hasSource || !hasTarget:
			f.report.Waiting++
		case source == nil || target == nil, r.LinkTypeID.IsZero() && !source.ParentID.IsZero():
			f.report.Overtaken++
		case r.LinkTypeID.IsZero():
			f.report.Parents++
			f.hierarchy.allow(target.TypeID, source.TypeID, f.report)
		default:
			f.report.Links++
		}
	}
	return nil
}
