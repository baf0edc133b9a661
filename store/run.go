package store

import (
	"context"
	"fmt"
	"reflect"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/uptrace/bun"
)

// Queue adds a statement to the next round trip, which is the commit at the latest.
// If it fails, so does that round trip.
func (tx *Tx) Queue(q Query) { tx.queue(q, nil) }

func (tx *Tx) queue(q Query, read func(pgx.Rows) error) {
	text, args, err := render(q)
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if err != nil {
		tx.err = err
		return
	}
	tx.begin()
	if _, ok := q.(plannedEachTime); ok {
		tx.batch.Queue("SET LOCAL plan_cache_mode = force_custom_plan")
		defer tx.batch.Queue("SET LOCAL plan_cache_mode = force_generic_plan")
	}
	if queued := tx.batch.Queue(text, args...); read != nil {
		queued.Query(read)
	}
}

// Exec runs a statement now.
func (tx *Tx) Exec(ctx context.Context, q Query) error {
	tx.Queue(q)
	return tx.Flush(ctx)
}

// Select starts a query for the columns of a Bun model.
func Select[T any]() *bun.SelectQuery { return Bun.NewSelect().Model((*T)(nil)) }

// QueueAll queues a query. After the next Flush, into holds its rows; columns match T's fields as Bun names them.
func QueueAll[T any](tx *Tx, into *[]*T, q Query) {
	tx.queue(q, func(rows pgx.Rows) error {
		return scan(tx, rows, nil, func(row *T) { *into = append(*into, row) })
	})
}

// All returns the rows of a query.
func All[T any](ctx context.Context, tx *Tx, q Query) ([]*T, error) {
	var all []*T
	QueueAll(tx, &all, q)
	err := tx.Flush(ctx)
	return all, err
}

// One returns the first row of a query, or nil.
func One[T any](ctx context.Context, tx *Tx, q Query) (*T, error) {
	all, err := All[T](ctx, tx, q)
	return First(all), err
}

// QueueValues is QueueAll for a query with one column.
func QueueValues[T any](tx *Tx, into *[]T, q Query) {
	tx.queue(q, func(rows pgx.Rows) (err error) {
		*into, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (value T, err error) {
			if err = tx.reads.charge(rows, int(reflect.TypeFor[T]().Size())); err == nil {
				err = row.Scan(&value)
			}
			return value, err
		})
		return err
	})
}

// Values returns the one column of a query.
func Values[T any](ctx context.Context, tx *Tx, q Query) ([]T, error) {
	var values []T
	QueueValues(tx, &values, q)
	err := tx.Flush(ctx)
	return values, err
}

// Value returns the one column of a query's first row, or the zero value.
func Value[T any](ctx context.Context, tx *Tx, q Query) (T, error) {
	values, err := Values[T](ctx, tx, q)
	return First(values), err
}

// Lists returns the rows of a query as n lists. Its first column is the number of the row's list, from 1.
func Lists[T any](ctx context.Context, tx *Tx, n int, q Query) ([][]*T, error) {
	lists := make([][]*T, n)
	tx.queue(q, func(rows pgx.Rows) error {
		var list int
		return scan(tx, rows, []any{&list}, func(row *T) { lists[list-1] = append(lists[list-1], row) })
	})
	err := tx.Flush(ctx)
	return lists, err
}

// Related returns the rows of a query for each id, in one statement. The query calls its id owner.id.
func Related[T any](ctx context.Context, tx *Tx, ids []ID, q Query) ([][]*T, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return Lists[T](ctx, tx, len(ids), ForEach(ids, q))
}

// ForEach runs a query for each id, which the query calls owner.id, and puts the id's number before each row.
func ForEach(ids []ID, q Query) Query {
	// OFFSET keeps the planner from making a join of it, which could scan a table that was small when planned.
	return SQL(`SELECT owner.n, related.* FROM unnest(?::uuid[]) WITH ORDINALITY AS owner (id, n),
		LATERAL (SELECT * FROM (?) AS q OFFSET 0) AS related`, ids, q)
}

// ByID returns the row of a Bun model for each id, or nil.
func ByID[T any](ctx context.Context, tx *Tx, ids []ID) ([]*T, error) {
	lists, err := Related[T](ctx, tx, ids, Select[T]().Where("?TableAlias.id = owner.id"))
	return Map(lists, First), err
}

// Get returns the row of a Bun model with an id, or nil.
func Get[T any](ctx context.Context, tx *Tx, id ID) (*T, error) {
	return One[T](ctx, tx, Select[T]().Where("?TableAlias.id = ?", id))
}

// scan reads each row's first columns into leading and the others into a new T.
func scan[T any](tx *Tx, rows pgx.Rows, leading []any, each func(*T)) error {
	// A statement that failed before it ran has no columns, and pgx panics when asked for them.
	if err := rows.Err(); err != nil {
		return err
	}
	var scratch, zero T
	value := reflect.ValueOf(&scratch).Elem()
	table := dialect.tables.Get(value.Type())
	targets := leading
	for _, column := range rows.FieldDescriptions()[min(len(leading), len(rows.FieldDescriptions())):] {
		field := table.FieldMap[column.Name]
		if field == nil {
			return fmt.Errorf("%s has no field for column %s", table.TypeName, column.Name)
		}
		target := value.FieldByIndex(field.Index).Addr().Interface()
		if ids, ok := target.(*[]ID); ok {
			target = (*pgtype.FlatArray[ID])(ids) // Spares pgx its reflection.
		}
		targets = append(targets, target)
	}

	var block []T // Rows are allocated in growing blocks.
	for rows.Next() {
		if err := tx.reads.charge(rows, int(value.Type().Size())); err != nil {
			return err
		}
		scratch = zero
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		if len(block) == cap(block) {
			block = make([]T, 0, min(4*cap(block)+1, 64))
		}
		block = append(block, scratch)
		each(&block[len(block)-1])
	}
	return rows.Err()
}
