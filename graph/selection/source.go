package selection

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// source is where a field's value comes from. One of resolver, method and index is set.
type source struct {
	def      *ast.FieldDefinition
	goType   reflect.Type
	resolver reflect.Value
	method   *method
	index    []int
}

type sourceKey struct {
	def    *ast.FieldDefinition
	parent reflect.Type
}

var (
	contextType = reflect.TypeFor[context.Context]()
	errorType   = reflect.TypeFor[error]()
)

// source answers what gqlgen binds a field to, or nil where only gqlgen can run it.
func (w *Writer) source(owner *ast.Definition, def *ast.FieldDefinition, parent reflect.Type) *source {
	key := sourceKey{def, parent}
	found, ok := w.sources.Load(key)
	if !ok {
		found, _ = w.sources.LoadOrStore(key, w.bind(owner, def, parent))
	}
	return found.(*source)
}

func (w *Writer) bind(owner *ast.Definition, def *ast.FieldDefinition, parent reflect.Type) *source {
	// A directive may guard the field, and only generated code can run it.
	if slices.ContainsFunc(def.Directives, func(d *ast.Directive) bool { return d.Name != "deprecated" }) {
		return nil
	}
	// A resolver comes first: it may guard a struct field of the same name.
	if resolver := w.resolver(owner.Name, def.Name); resolver.IsValid() {
		t := resolver.Type()
		if t.NumIn() < 2 || t.In(1) != reflect.SliceOf(reflect.PointerTo(parent)) {
			return nil
		}
		return &source{def: def, goType: t.Out(0).Elem(), resolver: resolver}
	}

	var member *reflect.StructField
	for _, f := range reflect.VisibleFields(parent) {
		if f.IsExported() && sameName(f.Name, def.Name) && (member == nil || len(f.Index) < len(member.Index)) {
			member = &f
		}
	}
	if m, ok := methodNamed(reflect.PointerTo(parent), def.Name); ok && (member == nil || len(member.Index) > 1) {
		if call := newMethod(m.Func); call != nil {
			return &source{def: def, goType: m.Type.Out(0), method: call}
		}
		return nil
	}
	if member == nil {
		return nil
	}
	return &source{def: def, goType: member.Type, index: member.Index}
}

// resolver answers root.Owner().Field, or the zero Value where the generated interface has no such method.
func (w *Writer) resolver(owner, name string) reflect.Value {
	get, ok := methodNamed(w.root.Type(), owner)
	if !ok || get.Type.NumIn() != 1 || get.Type.NumOut() != 1 || get.Type.Out(0).Kind() != reflect.Interface {
		return reflect.Value{}
	}
	m, ok := methodNamed(get.Type.Out(0), name)
	if !ok || strings.HasPrefix(owner, "__") {
		return reflect.Value{}
	}
	return w.root.Method(get.Index).Call(nil)[0].Method(m.Index)
}

func methodNamed(t reflect.Type, name string) (reflect.Method, bool) {
	for m := range t.Methods() {
		if sameName(m.Name, name) {
			return m, true
		}
	}
	return reflect.Method{}, false
}

func sameName(goName, name string) bool {
	return strings.EqualFold(strings.ReplaceAll(goName, "_", ""), strings.ReplaceAll(name, "_", ""))
}

// withArguments appends the field's arguments, in the schema's order, to the first inputs of fn.
func (s *source) withArguments(in []reflect.Value, fn reflect.Value, args map[string]any) []reflect.Value {
	for _, def := range s.def.Arguments {
		switch arg, bound := args[def.Name]; {
		case !bound: // a model's method may leave arguments out
		case arg == nil:
			in = append(in, reflect.Zero(fn.Type().In(len(in))))
		default:
			in = append(in, reflect.ValueOf(arg))
		}
	}
	return in
}

// member answers the struct field of parent.
func (s *source) member(parent reflect.Value) reflect.Value {
	if len(s.index) == 1 {
		return parent.Field(s.index[0])
	}
	return parent.FieldByIndex(s.index)
}
