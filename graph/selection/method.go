package selection

import (
	"context"
	"reflect"
	"unsafe"
)

// method is a model's method, as a function whose first input is a pointer to the model.
type method struct {
	fn           reflect.Value
	takesContext bool
	// direct is set for the common signatures. It spares the allocations of reflect's Call, which
	// would otherwise be made for every card of a board.
	direct directCall
}

// directCall calls a method on parent and stores its result at out.
type directCall func(ctx context.Context, parent, out unsafe.Pointer) error

func newMethod(fn reflect.Value) *method {
	t := fn.Type()
	fails := t.NumOut() == 2 && t.Out(1) == errorType
	if t.NumOut() != 1 && !fails {
		return nil
	}
	m := &method{fn: fn, takesContext: t.NumIn() > 1 && t.In(1) == contextType}
	if t.NumIn() > 1 && (t.NumIn() > 2 || !m.takesContext || !fails) {
		return m
	}
	switch result := t.Out(0); {
	case result.Kind() == reflect.String:
		m.direct = direct[string](fn)
	case result.Kind() == reflect.Bool:
		m.direct = direct[bool](fn)
	case result.Kind() == reflect.Int:
		m.direct = direct[int](fn)
	case result.Kind() == reflect.Float64:
		m.direct = direct[float64](fn)
	case result.Kind() == reflect.Pointer:
		m.direct = direct[unsafe.Pointer](fn)
	case result.Kind() == reflect.Slice:
		m.direct = direct[[]byte](fn)
	case result.Kind() == reflect.Array && result.ConvertibleTo(reflect.TypeFor[[16]byte]()):
		m.direct = direct[[16]byte](fn)
	}
	return m
}

// direct retypes a method of *T that answers a Result, so that it can be called without knowing T.
// R must have Result's memory layout, which makes the two function types the same to the calling
// convention and the collector.
func direct[R any](fn reflect.Value) directCall {
	held := reflect.New(fn.Type())
	held.Elem().Set(fn)
	switch t := fn.Type(); {
	case t.NumOut() == 1:
		call := *(*func(unsafe.Pointer) R)(held.UnsafePointer())
		return func(_ context.Context, parent, out unsafe.Pointer) error {
			*(*R)(out) = call(parent)
			return nil
		}
	case t.NumIn() == 1:
		call := *(*func(unsafe.Pointer) (R, error))(held.UnsafePointer())
		return func(_ context.Context, parent, out unsafe.Pointer) (err error) {
			*(*R)(out), err = call(parent)
			return err
		}
	default:
		call := *(*func(unsafe.Pointer, context.Context) (R, error))(held.UnsafePointer())
		return func(ctx context.Context, parent, out unsafe.Pointer) (err error) {
			*(*R)(out), err = call(parent, ctx)
			return err
		}
	}
}

// address answers where an addressable value lies.
func address(v reflect.Value) unsafe.Pointer {
	return unsafe.Pointer(v.UnsafeAddr()) //nolint:gosec // the conversion that package unsafe documents for UnsafeAddr
}

// pointers views addresses of values of type t as a []*t.
func pointers(t reflect.Type, addresses []unsafe.Pointer) reflect.Value {
	return reflect.SliceAt(reflect.PointerTo(t), unsafe.Pointer(&addresses[0]), len(addresses)) //nolint:gosec // every pointer has the same layout
}
