package api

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

// exactVariables is a gqlgen extension that refuses what gqlparser lets through in a variable: text for a Float,
// a number for a String, and an enum value in another letter case, which the store would not recognise.
type exactVariables struct{ schema *ast.Schema }

func (exactVariables) ExtensionName() string                   { return "ExactVariables" }
func (exactVariables) Validate(graphql.ExecutableSchema) error { return nil }

func (e exactVariables) MutateOperationContext(_ context.Context, op *graphql.OperationContext) *gqlerror.Error {
	for _, v := range op.Operation.VariableDefinitions {
		if err := e.check(v.Definition, op.Variables[v.Variable]); err != nil {
			return gqlerror.WrapIfUnwrapped(fault.Under(err, v.Variable))
		}
	}
	return nil
}

// check walks a value of a named type, or a list of them.
func (e exactVariables) check(def *ast.Definition, value any) error {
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
