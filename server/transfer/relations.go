package transfer

import (
	"context"
	"slices"

	"github.com/docket/docket/server/transfer/issuecsv"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/imported"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/link"
)

// relationsOf names each end one way, whether the file gives its key or its id, so that both ends of a link tell of the same one.
func (j *job) relationsOf(r *issuecsv.Record) []imported.Relation {
	refOf := func(name string) string {
		if e := j.byName[name]; e != nil {
			return e.ref
		}
		return name
	}
	var relations []imported.Relation
	if r.Parent != "" {
		relations = append(relations, imported.Relation{Source: r.Ref(), Target: refOf(r.Parent)})
	}
	for _, l := range r.Links {
		linkType := j.found.linkTypes.get(l.Type)
		relation := imported.Relation{LinkTypeID: linkType.ID, Symmetric: linkType.Symmetric(), Source: r.Ref(), Target: refOf(l.Other)}
		if l.Inward {
			relation.Source, relation.Target = relation.Target, relation.Source
		}
		relations = append(relations, relation)
	}
	return relations
}

// addRelations settles all of the project's pending relations that it can, those of earlier runs and other files too.
func (j *job) addRelations(ctx context.Context) error {
	total, err := store.Read(ctx, j.db, j.actor, func(tx *store.Tx) (int, error) { return imported.CountPending(ctx, tx, j.projectID) })
	var after store.ID
	for done := 0; err == nil; {
		var batch []*imported.Pending
		links := j.report.Links
		err = j.write(ctx, func(ctx context.Context, tx *store.Tx) error {
			if err := tx.LockProjects(ctx, j.projectID); err != nil {
				return err
			}
			if batch, err = imported.NextPending(ctx, tx, j.projectID, after); err != nil {
				return err
			}
			return j.settle(ctx, tx, batch)
		})
		if err != nil || len(batch) == 0 {
			break
		}
		after, done = batch[len(batch)-1].ID, done+len(batch)
		j.progress("Adding parents and links", done, total)
		err = j.analyzeOnGrowth(ctx, links, j.report.Links)
	}
	return err
}

func (j *job) settle(ctx context.Context, tx *store.Tx, batch []*imported.Pending) error {
	ready := store.Filter(batch, func(r *imported.Pending) bool { return !r.SourceID.IsZero() && !r.TargetID.IsZero() })
	j.report.Waiting += len(batch) - len(ready)
	if len(ready) == 0 {
		return nil
	}
	sources, targets, err := j.endsOf(ctx, tx, ready)
	if err != nil {
		return err
	}
	linkTypes, err := catalog.LinkTypes.Read(ctx, tx)
	if err != nil {
		return err
	}
	var adoptions []issue.Adoption
	var links []link.Wanted
	for n, r := range ready {
		source, target := sources[n], targets[n]
		switch linkType := linkTypes.Get(r.LinkTypeID); {
		case source == nil || target == nil:
		case r.LinkTypeID.IsZero():
			adoptions = append(adoptions, issue.Adoption{Child: source, Parent: target})
		case linkType != nil:
			links = append(links, link.Wanted{Type: linkType, Source: source, Target: target})
		}
	}
	if err := j.widenHierarchy(ctx, tx, adoptions); err != nil {
		return err
	}
	adopted, err := issue.Adopt(ctx, tx, adoptions)
	if err != nil {
		return err
	}
	linked, err := link.AddMissing(ctx, tx, links)
	imported.Settle(tx, j.projectID, store.Map(ready, func(r *imported.Pending) store.ID { return r.ID }))
	j.report.Parents += adopted
	j.report.Links += linked
	j.report.Overtaken += len(ready) - adopted - linked
	return err
}

// endsOf answers the issues at the relations' ends, with nil for one that is not in the project: it may have been deleted or transferred.
func (j *job) endsOf(ctx context.Context, tx *store.Tx, batch []*imported.Pending) (sources, targets []*issue.Issue, err error) {
	ends, err := store.ByID[issue.Issue](ctx, tx, slices.Concat(
		store.Map(batch, func(r *imported.Pending) store.ID { return r.SourceID }),
		store.Map(batch, func(r *imported.Pending) store.ID { return r.TargetID })))
	if err != nil {
		return nil, nil, err
	}
	for n, end := range ends {
		if store.Deref(end).ProjectID != j.projectID {
			ends[n] = nil
		}
	}
	return ends[:len(batch)], ends[len(batch):], nil
}
