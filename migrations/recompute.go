package migrations

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"sync/atomic"
)

// recomputeBatch is how many rows are held at once. A row's text can take a megabyte.
const recomputeBatch = 64

// recompute sets text columns of a locked table to what a function returns, in the rows where that is a change.
type recompute struct {
	table   string
	columns []string
	// from selects the ctid of each row that may change, and the two texts for compute.
	from    string
	compute func(a, b string) []string
}

func (r recompute) run(ctx context.Context, tx *sql.Tx, rows *atomic.Int64) error {
	if _, err := tx.ExecContext(ctx, "DECLARE recomputed NO SCROLL CURSOR FOR "+r.from); err != nil {
		return err
	}
	for update := r.update(); ; {
		batch, err := r.fetch(ctx, tx)
		if err != nil {
			return err
		}
		if len(batch[0]) == 0 {
			_, err := tx.ExecContext(ctx, "CLOSE recomputed")
			return err
		}
		var args []any
		for _, array := range batch {
			args = append(args, array)
		}
		if _, err := tx.ExecContext(ctx, update, args...); err != nil {
			return err
		}
		rows.Add(int64(len(batch[0])))
	}
}

// fetch returns the next rows as parallel arrays: their ctids, and then each column's new values.
func (r recompute) fetch(ctx context.Context, tx *sql.Tx) ([][]string, error) {
	rows, err := tx.QueryContext(ctx, fmt.Sprintf("FETCH %d FROM recomputed", recomputeBatch))
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	batch := make([][]string, 1+len(r.columns))
	for rows.Next() {
		var ctid, a, b string
		if err := rows.Scan(&ctid, &a, &b); err != nil {
			return nil, err
		}
		for n, value := range append([]string{ctid}, r.compute(a, b)...) {
			batch[n] = append(batch[n], value)
		}
	}
	return batch, rows.Err()
}

// update returns the statement that takes fetch's arrays. ANY keeps the planner from reading the table for each batch.
func (r recompute) update() string {
	var arrays string
	for n := range r.columns {
		arrays += fmt.Sprintf(", $%d::text[]", n+2)
	}
	return fmt.Sprintf(`UPDATE %[1]s t SET (%[2]s) = ROW(new.%[3]s) FROM unnest($1::tid[]%[5]s) AS new (place, %[2]s)
		WHERE t.ctid = ANY ($1::tid[]) AND t.ctid = new.place AND ROW(t.%[4]s) IS DISTINCT FROM ROW(new.%[3]s)`,
		r.table, strings.Join(r.columns, ", "), strings.Join(r.columns, ", new."), strings.Join(r.columns, ", t."), arrays)
}
