package selection

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// boundSchema is a schema with bindings that have been checked against it, so that any valid selection can be written.
type boundSchema struct {
	*ast.Schema
	objects map[string]Object
	// members holds, for each interface and union, the object type that each Go type stands for.
	members map[*ast.Definition]map[reflect.Type]*ast.Definition
}

// bind returns the schema with its bindings, or every reason why a response could differ from gqlgen's.
func bind(schema *ast.Schema, bindings Bindings) (*boundSchema, error) {
	s := &boundSchema{schema, bindings.Objects, map[*ast.Definition]map[reflect.Type]*ast.Definition{}}
	var problems []error
	// A directive must be declared before it is used, so this covers types, fields, arguments and queries alike.
	for _, name := range slices.Sorted(maps.Keys(schema.Directives)) {
		if !slices.Contains(bindings.PassiveDirectives, name) {
			problems = append(problems, fmt.Errorf("the directive @%s would never run: put its rule in a resolver or an operation", name))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Types)) {
		switch def := schema.Types[name]; {
		case def.IsAbstractType():
			problems = append(problems, s.bindMembers(def))
		case def.Kind == ast.Object && def != schema.Query && def != schema.Mutation && def != schema.Subscription:
			for _, field := range def.Fields {
				if err := s.checkField(field, s.objects[name].Fields[field.Name]); err != nil {
					problems = append(problems, fmt.Errorf("%s.%s: %w", name, field.Name, err))
				}
			}
		}
	}
	return s, errors.Join(problems...)
}

func (s *boundSchema) bindMembers(abstract *ast.Definition) error {
	members := map[reflect.Type]*ast.Definition{}
	s.members[abstract] = members
	for _, def := range s.GetPossibleTypes(abstract) {
		if def.Kind != ast.Object {
			continue
		}
		model := s.objects[def.Name].Model
		if other := members[model]; other != nil && model != nil {
			return fmt.Errorf("%s: its members %s and %s are both bound to %s", abstract.Name, other.Name, def.Name, model)
		}
		members[model] = def
	}
	return nil
}

func (s *boundSchema) checkField(def *ast.FieldDefinition, binding Field) error {
	switch {
	case binding.goType == nil:
		return errors.New("it has no binding: run make generate-go")
	case binding.isResolver && len(def.Arguments) > 0 && binding.arguments == nil:
		return errors.New("its arguments have no binding: run make generate-go")
	case !s.fits(def.Type, binding.goType):
		return fmt.Errorf("%s cannot be written as %s", binding.goType, def.Type)
	}
	return nil
}

func (s *boundSchema) fits(typ *ast.Type, goType reflect.Type) bool {
	goType = pointee(goType)
	if typ.Elem != nil {
		return goType.Kind() == reflect.Slice && s.fits(typ.Elem, goType.Elem())
	}
	switch def := s.Types[typ.NamedType]; {
	case def.IsLeafType():
		return leafOf(def, goType) != nil
	case def.IsAbstractType():
		return goType.Kind() == reflect.Interface
	default:
		return goType.Kind() == reflect.Struct && goType == s.objects[def.Name].Model
	}
}

func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
