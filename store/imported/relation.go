package imported

import (
	"context"

	"github.com/docket/docket/store"
)

// Relation is a link or a parent between two issues, each named by its source's key or id.
type Relation struct {
	// LinkTypeID is zero where Target is to be Source's parent.
	LinkTypeID     store.ID
	Source, Target string
	// Symmetric says that the link is the same one with its ends swapped.
	Symmetric bool
}

// ID is the same whichever end tells of the relation.
func (r Relation) ID() store.ID {
	if r.Symmetric && r.Target < r.Source {
		r.Source, r.Target = r.Target, r.Source
	}
	return r.LinkTypeID.Derive(r.Source + "\x00" + r.Target)
}

// Expect queues relations to be settled. One that the project has already seen, as from a link's other end, counts once.
func Expect(tx *store.Tx, projectID store.ID, relations []Relation) {
	tx.Queue(store.SQL(`INSERT INTO imported_relation (project_id, id, link_type_id, source, target)
		SELECT ?, * FROM ? ON CONFLICT DO NOTHING`, projectID, table(relations)))
}

func table(relations []Relation) store.Query {
	return store.SQL("unnest(?::uuid[], ?::uuid[], ?::text[], ?::text[]) AS given (id, link_type_id, source, target)",
		store.Map(relations, Relation.ID),
		store.Map(relations, func(r Relation) store.ID { return r.LinkTypeID }),
		store.Map(relations, func(r Relation) string { return r.Source }),
		store.Map(relations, func(r Relation) string { return r.Target }))
}

// Pending is a relation that is not settled. An end that no import has brought in has a zero id.
// A link between keys of two prefixes may end in another project of the space, if just one has imported that key.
type Pending struct {
	ID                 store.ID
	LinkTypeID         store.ID
	Source, Target     string
	SourceID, TargetID store.ID
}

// NextPending returns a batch of the project's pending relations, starting after the one with the given id.
func NextPending(ctx context.Context, tx *store.Tx, spaceID, projectID, after store.ID) ([]*Pending, error) {
	return withEnds(ctx, tx, spaceID, projectID, store.Bun.NewSelect().Table("imported_relation").ColumnExpr("*").
		Where("project_id = ? AND id > coalesce(?::uuid, '00000000-0000-0000-0000-000000000000') AND NOT settled", projectID, after).
		Order("id").Limit(store.MaxBatch))
}

// Unseen returns the relations that Expect would add.
func Unseen(ctx context.Context, tx *store.Tx, spaceID, projectID store.ID, relations []Relation) ([]*Pending, error) {
	return withEnds(ctx, tx, spaceID, projectID, store.SQL(`SELECT * FROM ?
		WHERE NOT EXISTS (SELECT FROM imported_relation WHERE project_id = ? AND id = given.id OFFSET 0)`, table(relations), projectID))
}

func withEnds(ctx context.Context, tx *store.Tx, spaceID, projectID store.ID, relations store.Query) ([]*Pending, error) {
	issueAt := func(end string) store.Query {
		return store.SQL(`coalesce(
			(SELECT issue_id FROM imported_issue WHERE project_id = ?0 AND ref = r.`+end+`),
			(SELECT issue_id FROM imported_issue WHERE project_id = ?0 AND source_id = r.`+end+` LIMIT 1),
			(SELECT (array_agg(i.issue_id))[1] FROM project p,
				LATERAL (SELECT issue_id FROM imported_issue WHERE project_id = p.id AND ref = r.`+end+` OFFSET 0) AS i
			WHERE p.space_id = ?1 AND r.link_type_id IS NOT NULL
				AND r.`+end+` LIKE '%-%' AND split_part(r.source, '-', 1) <> split_part(r.target, '-', 1)
			HAVING count(*) = 1))`, projectID, spaceID)
	}
	return store.All[Pending](ctx, tx, store.PlanEachTime(store.SQL(
		"SELECT id, link_type_id, source, target, ? AS source_id, ? AS target_id FROM (?) AS r ORDER BY id",
		issueAt("source"), issueAt("target"), relations)))
}

// CountPending returns how many relations of the project are not settled.
func CountPending(ctx context.Context, tx *store.Tx, projectID store.ID) (int, error) {
	return store.Value[int](ctx, tx, store.Bun.NewSelect().Table("imported_relation").ColumnExpr("count(*)").
		Where("project_id = ? AND NOT settled", projectID))
}

// Settle queues the end of the relations' wait in one project.
func Settle(tx *store.Tx, projectID store.ID, ids []store.ID) {
	tx.Queue(store.PlanEachTime(store.Bun.NewUpdate().Table("imported_relation").Set("settled = true").
		Where("project_id = ? AND id = ANY(?)", projectID, store.Bind(ids))))
}
