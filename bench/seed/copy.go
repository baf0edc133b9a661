package seed

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"
)

// tables are in the order of their foreign keys. Triggers fill the counts and the index of labels.
var tables = []struct{ name, columns string }{
	{"stored_issue", `id space_id project_id type_id status_id created_at updated_at number version edited_version priority rank
		assignee_id reporter_id sprint_id parent_id due_date estimate label_ids key title title_key`},
	{"issue_key", "key issue_id"},
	{"issue_text", "issue_id project_id folded description"},
	{"activity", "issue_id created_at id kind field field_name from_id from_text to_id to_text actor_id"},
	{"custom_field_value", "issue_id field_id project_id type value_text value_number value_date value_json sort_key folded_text"},
	{"custom_field_choice", "issue_id field_id choice_id project_id"},
	{"stored_comment", "id issue_id author_id created_at body"},
	{"stored_link", "id space_id type_id source_id target_id"},
}

// Fill gives an empty project its issues. The pool is that of the tables' owner.
// In a uniform project, all issues share a status, a label and an option.
func Fill(ctx context.Context, db *pgxpool.Pool, tenant string, p *Project, size int, uniform bool) error {
	const batch = 5000
	g := newGenerator(p, size, uniform)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(1) // The next batch is made meanwhile. Two at once could deadlock on the counts.
	for len(g.issues) < size && ctx.Err() == nil {
		rows := map[string][][]any{}
		g.rows = rows
		for range min(batch, size-len(g.issues)) {
			g.next()
		}
		group.Go(func() error {
			return pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error { return copyRows(ctx, tx, tenant, rows) })
		})
	}
	group.Go(func() error {
		_, err := db.Exec(ctx, "UPDATE docket.project_head SET last_number = $1 WHERE project_id = $2", size, p.ID)
		return err
	})
	return group.Wait()
}

func copyRows(ctx context.Context, tx pgx.Tx, tenant string, rows map[string][][]any) error {
	if _, err := tx.Exec(ctx, `SELECT set_config('docket.tenant', $1, true), set_config('search_path', 'docket', true),
		set_config('enable_seqscan', 'off', true)`, tenant); err != nil {
		return err
	}
	for _, t := range tables {
		if _, err := tx.CopyFrom(ctx, pgx.Identifier{"docket", t.name}, strings.Fields(t.columns), pgx.CopyFromRows(rows[t.name])); err != nil {
			return fmt.Errorf("fill %s: %w", t.name, err)
		}
	}
	return nil
}

// Bulk runs fill without secondary indexes or checks of foreign keys, puts them back, and vacuums. It needs a superuser.
func Bulk(ctx context.Context, db *pgxpool.Pool, fill func() error) error {
	rows, _ := db.Query(ctx, `SELECT 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid)
			FROM pg_index JOIN pg_class c ON c.oid = indrelid WHERE relnamespace = 'docket'::regnamespace AND NOT indisunique
		UNION ALL
		SELECT format(change, tgrelid::regclass, 'DISABLE', tgname), format(change, tgrelid::regclass, 'ENABLE', tgname)
			FROM pg_trigger JOIN pg_class c ON c.oid = tgrelid, concat('ALTER TABLE %s %s TRIGGER %I') AS change
			WHERE relnamespace = 'docket'::regnamespace AND tgisinternal`) // CollectRows reports its error.
	steps, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct{ Before, After string }])
	if err != nil {
		return err
	}
	for _, step := range steps {
		if _, err := db.Exec(ctx, step.Before); err != nil {
			return err
		}
	}
	if err := fill(); err != nil {
		return err
	}
	for _, step := range steps {
		if _, err := db.Exec(ctx, "SET LOCAL maintenance_work_mem = '1GB'; "+step.After); err != nil {
			return err
		}
	}
	_, err = db.Exec(ctx, "VACUUM (FREEZE, ANALYZE)")
	return err
}
