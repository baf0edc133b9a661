package selection

import (
	"fmt"
	"reflect"
	"slices"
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
}

// object is a selection set on one struct type.
type object struct {
	goType reflect.Type
	fields []field
	// least is the fewest bytes that one such object takes.
	least int
	loads bool
}

type field struct {
	graphql.CollectedField
	owner string
	// key is the JSON before the value; for __typename, which has no source, it includes the value.
	key    string
	source *Field
	shape  *shape
}

// variants is a selection set on an interface or union. It is compiled for each member when that first occurs,
// because compiling for all of them takes time exponential in the depth.
type variants struct {
	def        *ast.Definition
	selections ast.SelectionSet
	objects    sync.Map // reflect.Type → *object
}

// compiler turns selections into plans. A plan outlives the request, so it must not keep op.
type compiler struct {
	*Writer
	op *graphql.OperationContext
}

func (c compiler) shape(typ *ast.Type, goType reflect.Type, selections ast.SelectionSet) *shape {
	goType = pointee(goType)
	if typ.Elem != nil {
		elem := c.shape(typ.Elem, goType.Elem(), selections)
		return &shape{typ: typ, elem: elem, loads: elem.loads}
	}
	switch def := c.schema.Types[typ.NamedType]; {
	case def.IsLeafType():
		return &shape{typ: typ, leaf: leafOf(def, goType)}
	case def.IsAbstractType():
		return &shape{typ: typ, variants: &variants{def: def, selections: selections}, loads: true}
	default:
		o := c.object(def, selections)
		return &shape{typ: typ, object: o, loads: o.loads}
	}
}

func (c compiler) object(def *ast.Definition, selections ast.SelectionSet) *object {
	bound := c.schema.objects[def.Name]
	o := &object{goType: bound.Model, least: len("{}")}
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
			f.source = new(bound.Fields[f.Name])
			f.shape = c.shape(def.Fields.ForName(f.Name).Type, f.source.goType, f.Selections)
			o.loads = o.loads || f.loads()
		}
		o.least += len(f.key)
		o.fields = append(o.fields, f)
	}
	return o
}

// variant returns the plan for the member of an interface or union that a Go type is bound to.
func (c compiler) variant(v *variants, goType reflect.Type) *object {
	if o, ok := v.objects.Load(goType); ok {
		return o.(*object)
	}
	def := c.schema.members[v.def][goType]
	if def == nil { // A resolver's mistake, at which gqlgen panics too.
		panic(fmt.Errorf("selection: %s is bound to no member of %s", goType, v.def.Name))
	}
	o := c.object(def, v.selections)
	v.objects.Store(goType, o)
	return o
}

// loads reports whether the first pass has work to do for the field.
func (f *field) loads() bool {
	return f.source != nil && (f.source.call != nil || f.source.arguments != nil || f.shape.loads)
}

// collect returns the fields that selections ask of an object type.
func (c compiler) collect(def *ast.Definition, selections ast.SelectionSet) []graphql.CollectedField {
	satisfies := []string{def.Name}
	for _, abstract := range c.schema.GetImplements(def) {
		satisfies = append(satisfies, abstract.Name)
	}
	return graphql.CollectFields(c.op, selections, satisfies)
}
