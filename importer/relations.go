package importer

import (
	"context"
	"errors"
	"slices"

	"github.com/docket/docket/importer/issuecsv"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/imported"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/link"
	"github.com/docket/docket/store/project"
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
		if batch, err = j.settleNext(ctx, after, false); errors.Is(err, errOtherProject) {
			batch, err = j.settleNext(ctx, after, true)
		}
		if err != nil || len(batch) == 0 {
			break
		}
		after, done = batch[len(batch)-1].ID, done+len(batch)
		j.progress("Adding parents and links", done, total)
		err = j.analyzeOnGrowth(ctx, links, j.report.Links)
	}
	return err
}

// errOtherProject says that a batch needs more locks than its own project's.
var errOtherProject = errors.New("a link ends in another project")

func (j *job) settleNext(ctx context.Context, after store.ID, wholeSpace bool) ([]*imported.Pending, error) {
	return store.Write(ctx, j.db, j.actor, func(tx *store.Tx) (batch []*imported.Pending, err error) {
		if wholeSpace {
			_, err = tx.LockSpace(ctx, j.Space, access.Admin)
		} else {
			err = tx.LockProjects(ctx, j.projectID)
		}
		if err != nil {
			return nil, err
		}
		if batch, err = imported.NextPending(ctx, tx, j.Space, j.projectID, after); err != nil {
			return nil, err
		}
		return batch, j.settle(ctx, tx, batch, wholeSpace)
	})
}

func (j *job) settle(ctx context.Context, tx *store.Tx, batch []*imported.Pending, wholeSpace bool) error {
	ready := store.Filter(batch, func(r *imported.Pending) bool { return !r.SourceID.IsZero() && !r.TargetID.IsZero() })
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
	// The other project's file may have told of a link too, and must not bring it back once a person has removed it.
	settled := map[store.ID][]store.ID{}
	for n, r := range ready {
		settled[j.projectID] = append(settled[j.projectID], r.ID)
		source, target := sources[n], targets[n]
		switch linkType := linkTypes.Get(r.LinkTypeID); {
		case source == nil || target == nil:
		case r.LinkTypeID.IsZero():
			adoptions = append(adoptions, issue.Adoption{Child: source, Parent: target})
		case linkType != nil:
			links = append(links, link.Wanted{Type: linkType, Source: source, Target: target})
			for _, end := range []*issue.Issue{source, target} {
				if end.ProjectID != j.projectID {
					settled[end.ProjectID] = append(settled[end.ProjectID], r.ID)
				}
			}
		}
	}
	if len(settled) > 1 && !wholeSpace {
		return errOtherProject
	}
	if err := j.widenHierarchy(ctx, tx, adoptions); err != nil {
		return err
	}
	adopted, err := issue.Adopt(ctx, tx, adoptions)
	if err != nil {
		return err
	}
	linked, err := link.AddMissing(ctx, tx, links)
	for projectID, ids := range settled {
		imported.Settle(tx, projectID, ids)
	}
	j.report.Waiting += len(batch) - len(ready)
	j.report.Parents += adopted
	j.report.Links += linked
	j.report.Overtaken += len(ready) - adopted - linked
	return err
}

// endsOf returns the issues at the relations' ends, with nil for one that is out of reach:
// deleted, in an archived project or, for a parent, in any other project.
func (j *job) endsOf(ctx context.Context, tx *store.Tx, batch []*imported.Pending) (sources, targets []*issue.Issue, err error) {
	projects, err := project.Projects.Read(ctx, tx)
	if err != nil {
		return nil, nil, err
	}
	ends, err := store.ByID[issue.Issue](ctx, tx, slices.Concat(
		store.Map(batch, func(r *imported.Pending) store.ID { return r.SourceID }),
		store.Map(batch, func(r *imported.Pending) store.ID { return r.TargetID })))
	if err != nil {
		return nil, nil, err
	}
	for n, end := range ends {
		if end != nil && end.ProjectID != j.projectID && (batch[n%len(batch)].LinkTypeID.IsZero() || projects.Get(end.ProjectID).ArchivedAt != nil) {
			ends[n] = nil
		}
	}
	return ends[:len(batch)], ends[len(batch):], nil
}
