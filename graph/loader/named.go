package loader

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store"
)

type loaderName struct {
	name string
	typ  reflect.Type
}

// Named loads through the response's loader of that name, which the first caller makes from fetch.
// Where the response has one root field there is nothing to merge, so fetch is called directly.
func Named[K comparable, V any](ctx context.Context, name string, keys []K, fetch Fetch[K, V]) ([]V, error) {
	l := For(ctx)
	if l.rootFields <= 1 {
		return fetch(ctx, keys)
	}
	loader, _ := l.named.LoadOrStore(loaderName{name, reflect.TypeOf(fetch)}, &Loader[K, V]{barrier: &l.barrier, fetch: fetch})
	values, err := loader.(*Loader[K, V]).Load(ctx, keys)
	if err != nil {
		return fetch(ctx, keys) // Another root field's key may be to blame, and must not fail this one.
	}
	return values, nil
}

// ByField is Named for a resolver whose fetch depends on its arguments. The uses of a field share a loader
// where they have the same arguments and select the same subfields, so that a count never pays for another's page.
func ByField[K comparable, V any](ctx context.Context, keys []K, fetch Fetch[K, V]) ([]V, error) {
	if For(ctx).rootFields <= 1 {
		return fetch(ctx, keys)
	}
	op, fc := graphql.GetOperationContext(ctx), graphql.GetFieldContext(ctx)
	subfields := store.Map(graphql.CollectFields(op, fc.Field.Selections, nil), func(f graphql.CollectedField) string { return f.Name })
	slices.Sort(subfields)
	return Named(ctx, fmt.Sprintf("%s.%s %#v %s", fc.Object, fc.Field.Name, fc.Field.ArgumentMap(op.Variables), subfields), keys, fetch)
}
