package selection

import (
	"context"
	"reflect"

	"github.com/99designs/gqlgen/graphql"
)

// errorSize is about what an entry of a response's errors takes.
const errorSize = 512

// step is a part of the path to the value being written: a field, or else a list index.
type step struct {
	field *field
	index int
}

// value appends v, which was loaded into c. Where the value is null, by itself or through a
// non-null field beneath it, value appends nothing and reports false.
func (r *run) value(s *shape, v reflect.Value, c *column) bool {
	switch v = indirect(v); {
	case r.over:
		return false
	case !v.IsValid():
		if s.typ.NonNull {
			graphql.AddInvalidNullError(r.here(), s.typ.String())
		}
		return false
	case s.leaf != nil:
		written := s.leaf(r, v)
		if !written && s.typ.NonNull {
			graphql.AddInvalidNullFromMarshaler(r.here(), s.typ.String())
		}
		return written
	case s.elem != nil:
		return (s.typ.NonNull || !v.IsNil()) && r.list(s.elem, v, c)
	case s.loads:
		b := c.batchOf(v.Type())
		b.written++
		return r.object(b.plan, v, b.columns, b.row(b.written-1))
	default:
		return r.object(s.object, v, nil, 0)
	}
}

func (r *run) list(elem *shape, v reflect.Value, c *column) bool {
	start, depth, valid := len(r.buf), len(r.path), true
	r.buf = append(r.buf, '[')
	r.path = append(r.path, step{})
	for i := range v.Len() {
		if i > 0 {
			r.buf = append(r.buf, ',')
		}
		r.path[depth].index = i
		if !r.value(elem, v.Index(i), c) {
			r.buf = append(r.buf, "null"...)
			valid = valid && !elem.typ.NonNull
		}
		if !r.affords(len(r.buf) + r.extra) {
			break
		}
	}
	r.path = r.path[:depth]
	return r.end(']', start, valid)
}

// object goes on past a field that nulls it, as gqlgen does. That reports every error, and keeps
// the batches below in step.
func (r *run) object(o *object, v reflect.Value, columns []column, row int) bool {
	start, depth, valid := len(r.buf), len(r.path), true
	r.buf = append(r.buf, '{')
	r.path = append(r.path, step{})
	for i := range o.fields {
		f := &o.fields[i]
		r.buf = append(r.buf, f.key...)
		if f.source == nil {
			continue
		}
		r.path[depth].field = f
		var c *column
		if columns != nil {
			c = &columns[i]
		}
		if !r.field(f, v, c, row) {
			r.buf = append(r.buf, "null"...)
			valid = valid && !f.shape.typ.NonNull
		}
		if !r.affords(len(r.buf) + r.extra) {
			break
		}
	}
	r.path = r.path[:depth]
	return r.end('}', start, valid)
}

func (r *run) field(f *field, parent reflect.Value, c *column, row int) bool {
	switch {
	case c != nil && c.errAt(row) != nil:
		r.report(f, c.errAt(row))
		return false
	case f.source.index != nil:
		return r.value(f.shape, f.source.member(parent), c)
	default:
		return r.value(f.shape, c.values.Index(row), c)
	}
}

// end closes a list or object, or takes it back where a null inside has spread to it.
func (r *run) end(bracket byte, start int, valid bool) bool {
	if valid {
		r.buf = append(r.buf, bracket)
	} else {
		r.extra += len(r.buf) - start
		r.buf = r.buf[:start]
	}
	return valid
}

// report adds the error of the field being written to the response, in the way that gqlgen would.
func (r *run) report(f *field, err error) {
	ctx := r.here()
	index, _ := graphql.BatchParentIndex(ctx)
	switch failure := err.(type) { //nolint:errorlint // this package's own markers, never wrapped
	case badArguments:
		_, _ = f.source.arguments(r.at(r.path[:len(r.path)-1]), f.CollectedField)
	case panicked:
		graphql.AddBatchError(ctx, int(index), failure.error)
	default:
		if f.source.isResolver {
			graphql.AddBatchError(ctx, int(index), err)
		} else {
			r.op.Error(ctx, graphql.AddFieldLocationToError(ctx, err))
		}
	}
}

// here returns the context for an error in the value being written, and counts that error's bytes.
func (r *run) here() context.Context {
	r.extra += errorSize
	return r.at(r.path)
}

func (r *run) at(path []step) context.Context {
	ctx := r.ctx
	for _, s := range path {
		fc := &graphql.FieldContext{Index: &s.index}
		if s.field != nil {
			fc = s.field.context()
		}
		ctx = graphql.WithFieldContext(ctx, fc) //nolint:fatcontext // gqlgen reads a path from nested contexts
	}
	return ctx
}
