package selection

import (
	"context"
	"reflect"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// batch is all the objects of one type at one place in the selection, across every enclosing list.
// Both passes meet them in the same order, so a count is enough to find an object's row again.
type batch struct {
	plan    *object
	parents []any    // pointers to plan.goType
	columns []column // one for each of plan.fields
	written int

	// Nested lists can meet a few objects millions of times. Past manyParents, an object is therefore added to
	// parents only once: index holds its row, and later the row of each occurrence.
	index map[any]int32
	later []int32
}

// manyParents is more than a page or a board has, so those need no index.
const manyParents = 1280

// add records an occurrence of a parent, and returns the bytes that this takes.
func (b *batch) add(parent any) int {
	if len(b.parents) < manyParents {
		b.parents = append(b.parents, parent)
		return parentBytes
	}
	size := rowBytes
	row, seen := b.index[parent]
	if !seen {
		if b.index == nil {
			b.index = map[any]int32{}
		}
		row, size = int32(len(b.parents)), size+parentBytes+indexedBytes
		b.parents, b.index[parent] = append(b.parents, parent), row
	}
	b.later = append(b.later, row)
	return size
}

func (b *batch) occurrences() int { return min(len(b.parents), manyParents) + len(b.later) }

// row returns the row of the nth occurrence.
func (b *batch) row(n int) int {
	if n < manyParents {
		return n
	}
	return int(b.later[n-manyParents])
}

// column is one field, loaded for every parent of a batch.
type column struct {
	values reflect.Value // a slice, unless the source is a struct field
	err    error         // of all the parents
	errs   []error       // of each
	below  []*batch      // one for each Go type among the values
}

func (c *column) errAt(row int) error {
	if c.errs != nil {
		return c.errs[row]
	}
	return c.err
}

func (c *column) batchOf(goType reflect.Type) *batch {
	for _, b := range c.below {
		if b.plan.goType == goType {
			return b
		}
	}
	return nil
}

// gather adds the objects in v to the batches below c.
func (r *run) gather(s *shape, v reflect.Value, c *column) {
	if v = indirect(v); !s.loads || !v.IsValid() || r.over {
		return
	}
	if s.elem != nil {
		for i := range v.Len() {
			r.gather(s.elem, v.Index(i), c)
		}
		return
	}
	b := c.batchOf(v.Type())
	if b == nil {
		b = &batch{plan: s.object}
		if s.variants != nil {
			b.plan = r.variant(s.variants, v.Type())
		}
		c.below = append(c.below, b)
	}
	if b.plan.loads {
		r.hold(b.add(v.Addr().Interface()))
	}
	r.least += b.plan.least
	r.affords(r.least)
}

// loadBelow loads every field of the batches below c.
func (r *run) loadBelow(ctx context.Context, c *column) {
	for _, b := range c.below {
		if !b.plan.loads {
			continue
		}
		b.columns = make([]column, len(b.plan.fields))
		for i := range b.plan.fields {
			if f := &b.plan.fields[i]; f.loads() && !r.over {
				r.load(ctx, f, b, &b.columns[i])
			}
		}
	}
}

func (r *run) load(ctx context.Context, f *field, b *batch, c *column) {
	fc := f.context()
	if f.source.arguments != nil {
		// gqlgen reports a bad argument as it parses, but no path is known yet: the second pass parses again.
		var err error
		if fc, err = f.source.arguments(graphql.WithResponseContext(ctx, dropError, r.op.RecoverFunc), f.CollectedField); err != nil {
			c.err = badArguments{}
			return
		}
	}
	ctx = graphql.WithFieldContext(ctx, fc)
	if f.source.call != nil {
		f.source.call(ctx, fc, b.parents, c)
		r.hold(sizeOf(c.values))
	}
	if !f.shape.loads || c.err != nil {
		return
	}
	for n := 0; n < b.occurrences() && !r.over; n++ {
		switch row := b.row(n); {
		case f.source.index != nil:
			r.gather(f.shape, f.source.member(reflect.ValueOf(b.parents[row]).Elem()), c)
		case c.errAt(row) == nil:
			r.gather(f.shape, c.values.Index(row), c)
		}
	}
	r.loadBelow(ctx, c)
}

// badArguments stands for the error that gqlgen reports when it parses the field's arguments.
type badArguments struct{}

func (badArguments) Error() string { return "bad arguments" }

func dropError(context.Context, error) *gqlerror.Error { return nil }

// context describes the field to resolvers that look ahead, and to the error presenter.
func (f *field) context() *graphql.FieldContext {
	return &graphql.FieldContext{
		Object:     f.owner,
		Field:      f.CollectedField,
		IsMethod:   f.source.index == nil,
		IsResolver: f.source.isResolver,
	}
}
