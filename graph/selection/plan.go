package selection

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// shape says how to write a Go value as a GraphQL type. One of leaf, elem, object and variants is set.
type shape struct {
	typ      *ast.Type
	leaf     leaf
	elem     *shape
	object   *object
	variants *variants
	// loads is false where all beneath is struct fields, which the first pass can leave out.
	loads bool
	// arguments is true where some field beneath takes arguments.
	arguments bool
}

// object is a selection set on one struct type.
type object struct {
	goType reflect.Type
	fields []field
	// least is the fewest bytes that one such object takes.
	least            int
	loads, arguments bool
}

type field struct {
	graphql.CollectedField
	owner string
	// key is the JSON before the value; for __typename, which has no source, it includes the value.
	key    string
	source *source
	shape  *shape
}

// variants is a selection set on an interface or union, compiled for each Go type as it turns up.
type variants struct {
	def        *ast.Definition
	selections ast.SelectionSet
	objects    sync.Map // reflect.Type → *object
}

// compiler turns selections into plans. Its methods answer nil for what only gqlgen can write.
// A plan outlives the request, so it must not keep op.
type compiler struct {
	*Writer
	op *graphql.OperationContext
}

func (c compiler) shape(typ *ast.Type, goType reflect.Type, selections ast.SelectionSet) *shape {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if typ.Elem != nil {
		if goType.Kind() != reflect.Slice {
			return nil
		}
		elem := c.shape(typ.Elem, goType.Elem(), selections)
		if elem == nil {
			return nil
		}
		return &shape{typ: typ, elem: elem, loads: elem.loads, arguments: elem.arguments}
	}
	switch def := c.schema.Types[typ.NamedType]; {
	case def.IsLeafType():
		if write := leafOf(def, goType); write != nil {
			return &shape{typ: typ, leaf: write}
		}
	case def.IsAbstractType():
		// Typed arguments come from FieldContext.Child, which cannot see through an interface.
		if !c.takesArguments(def, selections) {
			return &shape{typ: typ, variants: &variants{def: def, selections: selections}, loads: true}
		}
	default:
		if o := c.object(def, goType, selections); o != nil {
			return &shape{typ: typ, object: o, loads: o.loads, arguments: o.arguments}
		}
	}
	return nil
}

func (c compiler) object(def *ast.Definition, goType reflect.Type, selections ast.SelectionSet) *object {
	if goType.Kind() != reflect.Struct {
		return nil
	}
	o := &object{goType: goType, least: len("{}")}
	for _, collected := range c.collect(def, selections) {
		if slices.ContainsFunc(o.fields, func(f field) bool { return f.Alias == collected.Alias }) {
			continue
		}
		f := field{CollectedField: collected, owner: def.Name, key: `"` + collected.Alias + `":`}
		if len(o.fields) > 0 {
			f.key = "," + f.key
		}
		if f.Name == "__typename" {
			f.key += `"` + def.Name + `"`
		} else {
			fieldDef := def.Fields.ForName(f.Name)
			if f.source = c.source(def, fieldDef, goType); f.source == nil {
				return nil
			}
			if f.shape = c.shape(fieldDef.Type, f.source.goType, f.Selections); f.shape == nil {
				return nil
			}
			o.loads = o.loads || f.loads()
			o.arguments = o.arguments || f.arguments()
		}
		o.least += len(f.key)
		o.fields = append(o.fields, f)
	}
	return o
}

// variant answers the plan for a Go type behind an interface: the possible type that has its name,
// with or without its package's name in front.
func (c compiler) variant(v *variants, goType reflect.Type) *object {
	if o, ok := v.objects.Load(goType); ok {
		return o.(*object)
	}
	for _, name := range []string{path.Base(goType.PkgPath()) + goType.Name(), goType.Name()} {
		for _, def := range c.schema.GetPossibleTypes(v.def) {
			if !strings.EqualFold(def.Name, name) {
				continue
			}
			if o := c.object(def, goType, v.selections); o != nil {
				v.objects.Store(goType, o)
				return o
			}
		}
	}
	panic(fmt.Errorf("selection: cannot write %s as a %s", goType, v.def.Name))
}

func (f *field) loads() bool {
	return f.source != nil && (f.source.index == nil || f.shape.loads || f.arguments())
}

func (f *field) arguments() bool {
	return len(f.source.def.Arguments) > 0 || f.shape.arguments
}

// collect answers the fields that selections ask of an object type.
func (c compiler) collect(def *ast.Definition, selections ast.SelectionSet) []graphql.CollectedField {
	satisfies := []string{def.Name}
	for _, abstract := range c.schema.GetImplements(def) {
		satisfies = append(satisfies, abstract.Name)
	}
	return graphql.CollectFields(c.op, selections, satisfies)
}

// takesArguments reports whether selections reach a field with arguments, whatever a value of def turns out to be.
func (c compiler) takesArguments(def *ast.Definition, selections ast.SelectionSet) bool {
	for _, possible := range c.schema.GetPossibleTypes(def) {
		for _, f := range c.collect(possible, selections) {
			if len(f.Definition.Arguments) > 0 ||
				len(f.Selections) > 0 && c.takesArguments(c.schema.Types[f.Definition.Type.Name()], f.Selections) {
				return true
			}
		}
	}
	return false
}
