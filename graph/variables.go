package graph

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

// exactEnums is a gqlgen extension that refuses an enum value which a variable spells in another letter case.
// gqlparser lets it through as it is, and the store would not recognise it. It refuses text for a Float and a number for a String too.
type exactEnums struct{ schema *ast.Schema }

func (exactEnums) ExtensionName() string                   { return "ExactEnums" }
func (exactEnums) Validate(graphql.ExecutableSchema) error { return nil }

func (e exactEnums) MutateOperationContext(_ context.Context, op *graphql.OperationContext) *gqlerror.Error {
	for _, v := range op.Operation.VariableDefinitions {
		if err := e.check(v.Definition, op.Variables[v.Variable]); err != nil {
			return gqlerror.WrapIfUnwrapped(fault.Under(err, v.Variable))
		}
	}
	return nil
}

// check walks a value of a named type, or a list of them.
func (e exactEnums) check(def *ast.Definition, value any) error {
	switch v := value.(type) {
	case json.Number:
		if def.Name == "String" {
			return fault.New(fault.InvalidInput, "A String is needed, and %.40s is a number.", v)
		}
	case string:
		if def.Name == "Float" {
			return fault.New(fault.InvalidInput, "A Float is needed, and %.40q is text.", v)
		}
		if def.Kind == ast.Enum && def.EnumValues.ForName(v) == nil {
			names := store.Map(def.EnumValues, func(value *ast.EnumValueDefinition) string { return value.Name })
			return fault.New(fault.InvalidInput, "%.40q is not a value of %s, which has %s.", v, def.Name, strings.Join(names, ", "))
		}
	case map[string]any:
		for _, field := range def.Fields {
			if given := v[field.Name]; given != nil {
				if err := e.check(e.schema.Types[field.Type.Name()], given); err != nil {
					return fault.Under(err, field.Name)
				}
			}
		}
	case []any:
		for n, item := range v {
			if err := e.check(def, item); err != nil {
				return fault.Under(err, n)
			}
		}
	case []map[string]any: // One value was sent for a list of them.
		return e.check(def, v[0])
	case []string:
		return e.check(def, v[0])
	}
	return nil
}
