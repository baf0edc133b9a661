package store

import (
	"reflect"
	"sync"

	"github.com/uptrace/bun/schema"
)

// Insert queues rows of a Bun model. They go in statements of a few fixed sizes, each built and prepared once.
func Insert[T any](tx *Tx, rows ...T) {
	for size := 64; size > 0; size /= 4 {
		for ; len(rows) >= size; rows = rows[size:] {
			tx.Queue(insertion[T](rows[:size]))
		}
	}
}

// insertion is a statement that adds rows. Writers make it under their project's lock, so its text is kept.
type insertion[T any] []T

type insertionShape struct {
	model reflect.Type
	rows  int
}

// insertionTexts holds what Bun has built for each insertionShape.
var insertionTexts sync.Map

// AppendQuery implements Query, for a whole statement only.
func (rows insertion[T]) AppendQuery(gen schema.QueryGen, b []byte) ([]byte, error) {
	shape := insertionShape{reflect.TypeFor[T](), len(rows)}
	text, built := insertionTexts.Load(shape)
	if !built {
		b, err := Bun.NewInsert().Model((*[]T)(&rows)).AppendQuery(gen, b)
		if err == nil {
			insertionTexts.Store(shape, string(b))
		}
		return b, err
	}
	fields, values := dialect.tables.Get(shape.model).Fields, gen.Dialect().(*binder)
	for n := range rows {
		row := reflect.Indirect(reflect.ValueOf(&rows[n]).Elem())
		for _, field := range fields {
			values.keep(row.FieldByIndex(field.Index).Interface())
		}
	}
	return append(b, text.(string)...), nil
}
