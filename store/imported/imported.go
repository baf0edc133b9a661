// Package imported remembers what imports have done to a project, so that none does it twice.
// Whoever writes here holds the project's lock.
package imported

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
)

// Issue says that a row of some file became an issue, which may since have been moved or purged.
type Issue struct {
	bun.BaseModel `bun:"table:imported_issue"`

	ProjectID store.ID
	// Ref is the source's key for the issue, or else its id.
	Ref      string
	SourceID string
	IssueID  store.ID
	Number   int
}

// Source names an issue in a file. One of the two may be empty.
type Source struct{ Key, ID string }

// Known reports, for each source, whether the project has had that issue. Keys decide where both
// sides have one, because two Jira sites give out the same ids. An id may also be that of one
// of the project's own issues, as in its export.
func Known(ctx context.Context, tx *store.Tx, projectID store.ID, sources []Source) ([]bool, error) {
	return store.Values[bool](ctx, tx, store.SQL(`
		SELECT EXISTS (SELECT FROM imported_issue WHERE project_id = ?0 AND ref = s.key OFFSET 0)
			OR s.id <> '' AND EXISTS (
				SELECT FROM imported_issue WHERE project_id = ?0 AND source_id = s.id AND (s.key = '' OR ref = source_id) OFFSET 0)
			OR coalesce((SELECT project_id = ?0 FROM stored_issue WHERE id = s.own), false)
		FROM unnest(?1::text[], ?2::text[], ?3::uuid[]) WITH ORDINALITY AS s (key, id, own, n) ORDER BY n`,
		projectID,
		store.Map(sources, func(s Source) string { return s.Key }),
		store.Map(sources, func(s Source) string { return s.ID }),
		store.Map(sources, func(s Source) store.ID { return store.ParseID(s.ID) })))
}

// Reserve takes the project's counter past the wanted numbers, so that issues created meanwhile get none of them,
// and returns those that it cannot have: an issue has them, or once had.
func Reserve(ctx context.Context, tx *store.Tx, projectID store.ID, wanted []int) (taken []int, err error) {
	tx.Queue(store.SQL(`
		WITH added AS (
			INSERT INTO reserved_numbers (project_id, low, high)
			SELECT project_id, last_number + 1, high FROM project_head, (SELECT max(n) FROM unnest(?1::integer[]) AS n) AS w (high)
			WHERE project_id = ?0 AND last_number < high
			RETURNING high)
		UPDATE project_head SET last_number = high FROM added WHERE project_id = ?0`, projectID, wanted))
	return store.Values[int](ctx, tx, store.SQL(`
		SELECT n FROM unnest(?1::integer[]) AS n
		WHERE NOT n <@ (SELECT coalesce(range_agg(int4range(low, high, '[]')), '{}') FROM reserved_numbers WHERE project_id = ?0)
		UNION ALL
		(SELECT unnest(?1::integer[]) INTERSECT SELECT number FROM imported_issue WHERE project_id = ?0)`, projectID, wanted))
}

// InBulk lets new text wait longer before it is merged into the search indexes. Merges are most of
// an import's time otherwise: a large one costs little more than a small one.
func InBulk(tx *store.Tx) {
	tx.Queue(store.SQL("SELECT set_config('gin_pending_list_limit', '8MB', true), set_config('work_mem', '32MB', true)"))
}

// Analyze brings the planner's statistics up to date, which a large import leaves far behind, and merges what InBulk left waiting.
func Analyze(ctx context.Context, db *store.DB) error {
	_, err := store.AcrossTenants(ctx, db, func(tx *store.Tx) (struct{}, error) {
		InBulk(tx)
		tx.Queue(store.SQL("SELECT gin_clean_pending_list('issue_text_folded_idx'), gin_clean_pending_list('stored_comment_searched_idx')"))
		return struct{}{}, tx.Exec(ctx, store.SQL(`ANALYZE stored_issue, issue_key, issue_text, issue_label, activity,
			custom_field_value, custom_field_choice, stored_comment, stored_link, change, imported_issue, imported_relation,
			project, status, issue_type, label, custom_field_definition, sprint, person`))
	})
	return err
}
