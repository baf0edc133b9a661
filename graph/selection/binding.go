package selection

import (
	"context"
	"fmt"
	"reflect"

	"github.com/99designs/gqlgen/graphql"
)

// Bindings says how gqlgen resolves a schema. It is generated with the executor, so the two cannot differ.
type Bindings struct {
	// Objects holds each object type but the roots, by its name in the schema.
	Objects map[string]Object
	// PassiveDirectives are those for which gqlgen runs no code.
	PassiveDirectives []string
}

// Object is the struct that stands for an object type, and the binding of each of its fields.
type Object struct {
	Model  reflect.Type
	Fields map[string]Field
}

// Field says where a field's value comes from. Resolver, Method and Member each make one.
type Field struct {
	goType reflect.Type
	// index finds a struct field. For a resolver or a method it is nil, and call fills a column.
	index      []int
	call       func(ctx context.Context, fc *graphql.FieldContext, parents []any, c *column)
	isResolver bool
	arguments  func(context.Context, graphql.CollectedField) (*graphql.FieldContext, error)
}

// Resolver binds a field to a batch resolver.
func Resolver[P, V any](resolve func(context.Context, *graphql.FieldContext, []*P) ([]V, error)) Field {
	return Field{goType: reflect.TypeFor[V](), isResolver: true, call: func(ctx context.Context, fc *graphql.FieldContext, parents []any, c *column) {
		typed := make([]*P, len(parents))
		for row, parent := range parents {
			typed[row] = parent.(*P)
		}
		values, err := recovering(ctx, resolve, fc, typed)
		each, partial := err.(graphql.BatchErrors) //nolint:errorlint // gqlgen does not unwrap either
		switch {
		case err != nil && !partial:
			c.err = err
		case len(values) != len(parents) || partial && len(each.Errors()) != len(parents):
			c.err = fmt.Errorf("batch resolver %s did not return one result for each of %d parents", fc.Field.Name, len(parents))
		case partial:
			c.values, c.errs = reflect.ValueOf(values), each.Errors()
		default:
			c.values = reflect.ValueOf(values)
		}
	}}
}

// Method binds a field to a method of its parent.
func Method[P, V any](method func(context.Context, *graphql.FieldContext, *P) (V, error)) Field {
	return Field{goType: reflect.TypeFor[V](), call: func(ctx context.Context, fc *graphql.FieldContext, parents []any, c *column) {
		values := make([]V, len(parents))
		for row, parent := range parents {
			var err error
			if values[row], err = recovering(ctx, method, fc, parent.(*P)); err != nil {
				if c.errs == nil {
					c.errs = make([]error, len(parents))
				}
				c.errs[row] = err
			}
		}
		c.values = reflect.ValueOf(values)
	}}
}

// Member binds a field to the struct field of P that has the given name.
func Member[P any](name string) Field {
	member, _ := reflect.TypeFor[P]().FieldByName(name) // New reports one that is missing.
	return Field{goType: member.Type, index: member.Index}
}

// WithArguments returns the binding with gqlgen's function that parses the field's arguments.
func (f Field) WithArguments(parse func(context.Context, graphql.CollectedField) (*graphql.FieldContext, error)) Field {
	f.arguments = parse
	return f
}

// member returns the struct field of parent.
func (f *Field) member(parent reflect.Value) reflect.Value {
	if len(f.index) == 1 {
		return parent.Field(f.index[0])
	}
	return parent.FieldByIndex(f.index)
}

// recovering turns a panic in call into the error that the server makes of it.
func recovering[In, Out any](ctx context.Context, call func(context.Context, *graphql.FieldContext, In) (Out, error),
	fc *graphql.FieldContext, in In,
) (out Out, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = panicked{graphql.GetOperationContext(ctx).RecoverFunc(ctx, cause)}
		}
	}()
	return call(ctx, fc, in)
}

type panicked struct{ error }
