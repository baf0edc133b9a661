package selection

import (
	"context"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// batch is all the objects of one type at one place in the selection, across every enclosing list.
// Both passes meet them in the same order, so a count is enough to find an object's row again.
type batch struct {
	plan    *object
	parents []unsafe.Pointer
	columns []column // one for each of plan.fields
	written int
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
		b.parents = append(b.parents, address(v))
	}
	r.least += b.plan.least
	r.affords(r.least)
}

// loadBelow loads every field of the batches below c, whose own field is above.
func (r *run) loadBelow(ctx context.Context, above *graphql.FieldContext, c *column) {
	for _, b := range c.below {
		if !b.plan.loads {
			continue
		}
		b.columns = make([]column, len(b.plan.fields))
		parents := pointers(b.plan.goType, b.parents)
		for i := range b.plan.fields {
			if f := &b.plan.fields[i]; f.loads() && !r.over {
				r.load(ctx, above, f, parents, &b.columns[i])
			}
		}
	}
}

func (r *run) load(ctx context.Context, above *graphql.FieldContext, f *field, parents reflect.Value, c *column) {
	fc := f.context()
	if f.arguments() {
		// Child reports a bad argument itself, but no path is known yet: the second pass asks again.
		var err error
		if fc, err = above.Child(graphql.WithResponseContext(ctx, dropError, r.op.RecoverFunc), f.CollectedField); err != nil {
			c.err = badArguments{above}
			return
		}
	}
	ctx = graphql.WithFieldContext(ctx, fc)
	switch {
	case f.source.method != nil:
		r.callMethod(ctx, f.source, fc.Args, parents, c)
	case f.source.index == nil:
		c.err = r.recovering(ctx, func() error { return callResolver(ctx, f.source, fc.Args, parents, c) })
	}
	if !f.shape.loads || c.err != nil {
		return
	}
	for row := range parents.Len() {
		switch {
		case f.source.index != nil:
			r.gather(f.shape, f.source.member(parents.Index(row).Elem()), c)
		case c.errAt(row) == nil:
			r.gather(f.shape, c.values.Index(row), c)
		}
	}
	r.loadBelow(ctx, fc, c)
}

func callResolver(ctx context.Context, s *source, args map[string]any, parents reflect.Value, c *column) error {
	in := append(make([]reflect.Value, 0, 8), reflect.ValueOf(&ctx).Elem(), parents)
	out := s.resolver.Call(s.withArguments(in, s.resolver, args))
	err, _ := out[1].Interface().(error)
	each, partial := err.(graphql.BatchErrors) //nolint:errorlint // gqlgen does not unwrap either
	if err != nil && !partial {
		return err
	}
	if out[0].Len() != parents.Len() || partial && len(each.Errors()) != parents.Len() {
		return fmt.Errorf("batch resolver %s did not answer once for each of %d parents", s.def.Name, parents.Len())
	}
	c.values = out[0]
	if partial {
		c.errs = each.Errors()
	}
	return nil
}

func (r *run) callMethod(ctx context.Context, s *source, args map[string]any, parents reflect.Value, c *column) {
	m, n := s.method, parents.Len()
	c.values = reflect.MakeSlice(reflect.SliceOf(s.goType), n, n)
	var in []reflect.Value
	if m.direct == nil {
		in = make([]reflect.Value, 1, 8)
		if m.takesContext {
			in = append(in, reflect.ValueOf(ctx))
		}
		in = s.withArguments(in, m.fn, args)
	}
	for row := range n {
		err := r.recovering(ctx, func() (err error) {
			if m.direct != nil {
				return m.direct(ctx, parents.Index(row).UnsafePointer(), address(c.values.Index(row)))
			}
			in[0] = parents.Index(row)
			out := m.fn.Call(in)
			c.values.Index(row).Set(out[0])
			if len(out) > 1 {
				err, _ = out[1].Interface().(error)
			}
			return err
		})
		if err != nil {
			if c.errs == nil {
				c.errs = make([]error, n)
			}
			c.errs[row] = err
		}
	}
}

// recovering turns a panic in call into the error that the server makes of it.
func (r *run) recovering(ctx context.Context, call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicked{r.op.RecoverFunc(ctx, cause)}
		}
	}()
	return call()
}

type panicked struct{ error }

// badArguments stands for the error that the field above gives when asked for its child.
type badArguments struct{ above *graphql.FieldContext }

func (badArguments) Error() string { return "bad arguments" }

func dropError(context.Context, error) *gqlerror.Error { return nil }

// context describes the field to resolvers that look ahead, and to the error presenter.
func (f *field) context() *graphql.FieldContext {
	return &graphql.FieldContext{
		Object:     f.owner,
		Field:      f.CollectedField,
		IsMethod:   f.source.index == nil,
		IsResolver: f.source.resolver.IsValid(),
	}
}
