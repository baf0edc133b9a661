package store

import (
	"reflect"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"
	"github.com/uptrace/bun/schema"
)

// Query is a statement, or a piece of one: a Bun query or what SQL returns.
type Query = schema.QueryAppender

// Builders starts Bun queries. It has no connection: a Tx runs them, so that they can share a round trip.
type Builders interface {
	NewSelect() *bun.SelectQuery
	NewInsert() *bun.InsertQuery
	NewUpdate() *bun.UpdateQuery
	NewDelete() *bun.DeleteQuery
}

// Bun builds statements for Tx.Queue, All and their like; a query's own Scan and Exec have no connection.
// Its dialect binds values where Bun would write them into the text, so each statement is prepared once
// and no user's text is ever part of one.
// In a Bun query, pass slices, pointers and varying numbers through Bind; SQL does so itself.
var Bun Builders = bun.NewDB(nil, dialect)

var dialect = newBindingDialect()

// SQL returns a statement with a value or a Query for each ?, or for each of ?0, ?1 and so on.
func SQL(text string, args ...any) Query {
	if len(args) == 0 {
		return bun.Safe(text)
	}
	queries := make([]any, len(args))
	for i, arg := range args {
		if queries[i] = arg; !isQuery(arg) {
			queries[i] = Bind(arg)
		}
	}
	return schema.SafeQuery(text, queries)
}

func isQuery(arg any) bool {
	_, ok := arg.(Query)
	return ok
}

// Bind makes any value a parameter of the statement.
func Bind(value any) Query { return parameter{value} }

type parameter struct{ value any }

func (p parameter) AppendQuery(gen schema.QueryGen, b []byte) ([]byte, error) {
	return bind(gen, b, p.value), nil
}

// PlanEachTime has a statement planned for its values each time, as one with a user's filter needs.
func PlanEachTime(q Query) Query { return plannedEachTime{q} }

type plannedEachTime struct{ Query }

type bindingDialect struct {
	*pgdialect.Dialect
	tables *schema.Tables
}

func newBindingDialect() *bindingDialect {
	d := &bindingDialect{Dialect: pgdialect.New()}
	d.tables = schema.NewTables(d)
	return d
}

func (d *bindingDialect) Tables() *schema.Tables { return d.tables }

func (d *bindingDialect) OnTable(table *schema.Table) {
	for _, field := range table.FieldMap {
		field.IsPtr = false // Or Bun would write DEFAULT for a nil pointer, and the text would vary.
		field.Append = func(gen schema.QueryGen, b []byte, v reflect.Value) []byte { return bind(gen, b, v.Interface()) }
	}
}

// binder is the dialect of one statement. It collects the statement's values.
type binder struct {
	*bindingDialect
	args []any
}

func render(q Query) (string, []any, error) {
	b := &binder{bindingDialect: dialect}
	text, err := q.AppendQuery(schema.NewQueryGen(b), make([]byte, 0, 1024))
	return string(text), b.args, err
}

func bind(gen schema.QueryGen, b []byte, value any) []byte {
	return gen.Dialect().(*binder).add(b, value)
}

// add keeps a value, and appends its placeholder.
func (d *binder) add(b []byte, value any) []byte {
	d.keep(value)
	return strconv.AppendInt(append(b, '$'), int64(len(d.args)), 10)
}

func (d *binder) keep(value any) {
	// A nil slice is an empty array, not NULL.
	switch list := value.(type) {
	case []ID:
		value = pgtype.FlatArray[ID](orEmpty(list))
	case []string:
		value = orEmpty(list)
	}
	d.args = append(d.args, value)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

func (d *binder) AppendString(b []byte, s string) []byte  { return d.add(b, s) }
func (d *binder) AppendTime(b []byte, t time.Time) []byte { return d.add(b, t) }
func (d *binder) AppendBytes(b, bytes []byte) []byte      { return d.add(b, bytes) }
func (d *binder) AppendJSON(b, json []byte) []byte        { return d.add(b, string(json)) }
