// Package selection writes a root field's whole selection set in two passes, in place of gqlgen's
// goroutine for each list element and context for each field.
//
// The first pass loads a level at a time: it calls each selected batch resolver once, with all the
// parents of its level. The second writes JSON straight from the loaded values. Both use the
// Bindings that are generated with gqlgen's executor, so a new field needs nothing here, and
// that executor stays the reference for what the response is.
//
// Field middleware does not see the fields beneath the root.
package selection

import (
	"context"
	"io"
	"math"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
)

// Writer writes selections of one schema. It is safe for concurrent use.
type Writer struct {
	schema   *boundSchema
	maxBytes int64
	plans    sync.Map // weak.Pointer[ast.OperationDefinition] → *plans
}

// Option configures a Writer.
type Option func(*Writer)

// MaxBytes refuses an answer of more than n bytes, as soon as it is bound to become one.
func MaxBytes(n int64) Option {
	return func(w *Writer) { w.maxBytes = n }
}

// New returns a Writer for a schema. It panics if the schema has a field that it cannot write or a directive
// that it would skip, so that such a build never starts.
func New(schema *ast.Schema, bindings Bindings, options ...Option) *Writer {
	bound, err := bind(schema, bindings)
	if err != nil {
		panic(err)
	}
	w := &Writer{schema: bound, maxBytes: math.MaxInt64}
	for _, option := range options {
		option(w)
	}
	return w
}

// Middleware is a graphql.FieldMiddleware. It lets next resolve the field and returns the finished
// JSON of all that is selected beneath it. Middleware that prepares the context for resolvers must
// be registered before it.
func (w *Writer) Middleware(ctx context.Context, next graphql.Resolver) (any, error) {
	result, err := next(ctx)
	fc := graphql.GetFieldContext(ctx)
	value := indirect(reflect.ValueOf(result))
	if err != nil || !value.IsValid() || value.Kind() == reflect.Chan {
		return result, err
	}
	if len(fc.Field.Selections) == 0 {
		// A root field's own text counts toward the limit too.
		if value.Kind() == reflect.String && w.room(ctx).Add(-int64(value.Len())) < 0 {
			return nil, w.tooLarge()
		}
		return result, nil
	}
	op := graphql.GetOperationContext(ctx)
	plan := w.plan(op, fc, value.Type())

	r := runs.Get().(*run)
	*r = run{compiler: compiler{w, op}, ctx: ctx, buf: r.buf[:0], path: r.path[:0], room: w.room(ctx), account: budget.From(ctx)}
	var top column
	r.gather(plan, value, &top)
	r.loadBelow(ctx, &top)
	written := r.value(plan, value, &top)
	r.settle()
	r.release()
	switch {
	case r.refusal != nil:
		return nil, r.refusal
	case r.over:
		return nil, w.tooLarge()
	case !written:
		return graphql.Null, nil
	}
	return &answer{r}, nil
}

// ShareLimit is a graphql.ResponseMiddleware that makes MaxBytes hold for all the root fields of a
// response together. Without it, each has the limit to itself.
func (w *Writer) ShareLimit(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	return next(context.WithValue(ctx, roomKey{}, w.newRoom()))
}

func (w *Writer) tooLarge() error {
	return fault.New(fault.LimitExceeded,
		"The response would pass the size limit of %d bytes. Ask for smaller pages or fewer fields.", w.maxBytes)
}

type roomKey struct{}

func (w *Writer) newRoom() *atomic.Int64 {
	room := new(atomic.Int64)
	room.Store(w.maxBytes)
	return room
}

func (w *Writer) room(ctx context.Context) *atomic.Int64 {
	if room, ok := ctx.Value(roomKey{}).(*atomic.Int64); ok {
		return room
	}
	return w.newRoom()
}

// run is the work on one field's selection.
type run struct {
	compiler
	ctx  context.Context
	buf  []byte
	path []step

	room  *atomic.Int64 // the bytes left to the response
	paid  int           // the bytes taken from room
	least int           // the fewest bytes that the objects loaded so far can take
	extra int           // errors, and bytes that a null replaced
	over  bool

	account *budget.Account
	// The account pays for the answer's size and the first pass's structures, and has paid taken so far.
	size, structures, taken int
	refusal                 error
}

var runs = sync.Pool{New: func() any { return new(run) }}

const (
	// advance is taken from the room ahead of need, to keep atomics off the path of each value.
	advance = 16 << 10
	// maxPooled keeps a rare huge answer from pinning its buffer.
	maxPooled = 2 << 20
)

// affords reports whether the response has room for this answer to reach size bytes.
func (r *run) affords(size int) bool {
	if size > r.paid && !r.over {
		r.over = r.room.Add(int64(r.paid-size-advance)) < -advance
		r.paid, r.size = size+advance, size
		r.pay()
	}
	return !r.over
}

// settle pays for exactly what was written. A refused answer keeps the room spent, which stops its siblings too.
func (r *run) settle() {
	if !r.over {
		r.over = r.room.Add(int64(r.paid-len(r.buf)-r.extra)) < 0
		r.size = len(r.buf) + r.extra
		r.pay()
	}
}

// answer is finished JSON. gqlgen marshals it once, which frees its buffer for another run.
type answer struct{ run *run }

func (a *answer) MarshalGQL(w io.Writer) {
	r := a.run
	a.run = nil
	_, _ = w.Write(r.buf) // gqlgen writes to memory
	if cap(r.buf) <= maxPooled {
		clear(r.path[:cap(r.path)])
		*r = run{buf: r.buf, path: r.path}
		runs.Put(r)
	}
}

// indirect follows pointers and interfaces. It returns the zero Value for nil, and a struct that is addressable.
func indirect(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	if v.Kind() == reflect.Struct && !v.CanAddr() {
		copied := reflect.New(v.Type()).Elem()
		copied.Set(v)
		return copied
	}
	return v
}
