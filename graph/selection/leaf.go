package selection

import (
	"math"
	"reflect"
	"strconv"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// Appender is a scalar or enum that can write itself with no allocation. The Writer prefers it to
// graphql.Marshaler, whose JSON it must match.
type Appender interface {
	AppendJSON(b []byte) []byte
}

// leaf appends an addressable scalar or enum to r.buf, or reports false for one that stands for null.
type leaf func(r *run, v reflect.Value) bool

// leafOf returns how to write a Go type as a scalar or enum, or nil. gqlgen may marshal a scalar through a function,
// so each that does not marshal itself is listed by name.
func leafOf(def *ast.Definition, goType reflect.Type) leaf {
	switch pointer, zero := reflect.PointerTo(goType), reflect.Zero(goType); {
	case pointer.Implements(reflect.TypeFor[Appender]()):
		return writeAppender
	case pointer.Implements(reflect.TypeFor[graphql.Marshaler]()):
		return writeMarshaler
	case goType == reflect.TypeFor[time.Time]() && def.Name == "DateTime":
		return writeTime
	case goType.Kind() == reflect.String && (def.Name == "String" || def.Name == "ID" || def.Kind == ast.Enum):
		return writeString
	case goType.Kind() == reflect.Bool && def.Name == "Boolean":
		return writeBool
	case zero.CanInt() && def.Name == "Int":
		return writeInt
	case goType.Kind() == reflect.Float64 && def.Name == "Float":
		return writeFloat
	}
	return nil
}

func writeAppender(r *run, v reflect.Value) bool {
	r.buf = v.Addr().Interface().(Appender).AppendJSON(r.buf)
	return true
}

func writeMarshaler(r *run, v reflect.Value) bool {
	v.Addr().Interface().(graphql.Marshaler).MarshalGQL(r)
	return true
}

// Write lets a graphql.Marshaler append to the response.
func (r *run) Write(p []byte) (int, error) {
	r.buf = append(r.buf, p...)
	return len(p), nil
}

// WriteString saves io.WriteString a copy.
func (r *run) WriteString(s string) (int, error) {
	r.buf = append(r.buf, s...)
	return len(s), nil
}

func writeTime(r *run, v reflect.Value) bool {
	t := v.Addr().Interface().(*time.Time)
	if t.IsZero() {
		return false
	}
	r.buf = append(t.UTC().AppendFormat(append(r.buf, '"'), time.RFC3339Nano), '"')
	return true
}

func writeBool(r *run, v reflect.Value) bool {
	r.buf = strconv.AppendBool(r.buf, v.Bool())
	return true
}

func writeInt(r *run, v reflect.Value) bool {
	r.buf = strconv.AppendInt(r.buf, v.Int(), 10)
	return true
}

func writeFloat(r *run, v reflect.Value) bool {
	f := v.Float()
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return false
	}
	r.buf = strconv.AppendFloat(r.buf, f, 'g', -1, 64)
	return true
}

// escapes holds the JSON for each byte that cannot stand in a string, spelled as gqlgen spells it.
var escapes = func() (table [256]string) {
	const hex = "0123456789ABCDEF"
	for c := range ' ' {
		table[c] = `\u00` + string(hex[c>>4]) + string(hex[c&0xf])
	}
	table['\t'], table['\r'], table['\n'], table['\\'], table['"'] = `\t`, `\r`, `\n`, `\\`, `\"`
	return table
}()

func writeString(r *run, v reflect.Value) bool {
	s, b, start := v.String(), r.buf, 0
	b = append(b, '"')
	for i := range len(s) {
		if escape := escapes[s[i]]; escape != "" {
			b = append(append(b, s[start:i]...), escape...)
			start = i + 1
		}
	}
	r.buf = append(append(b, s[start:]...), '"')
	return true
}
