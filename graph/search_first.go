package graph

import (
	"context"
	"errors"
	"sync"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store/search"
)

// SearchFirst is the extension that delegates searches to a service. It holds a query's root fields back until all of its searches
// have their replies. The fields share one snapshot, so any that began earlier would keep a connection while the service is slow.
type SearchFirst struct{ Service *search.Service }

// searches holds, by alias, a function for each searchIssues of a response, which asks the service once.
type searches struct {
	found   sync.Once
	byAlias map[string]func() *search.Hits
}

type searchesKey struct{}

// ExtensionName implements graphql.HandlerExtension.
func (SearchFirst) ExtensionName() string { return "SearchFirst" }

// Validate implements graphql.HandlerExtension.
func (SearchFirst) Validate(graphql.ExecutableSchema) error { return nil }

// InterceptResponse gives the root fields a place to share. Only their contexts can decode a filter.
func (SearchFirst) InterceptResponse(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	return next(context.WithValue(ctx, searchesKey{}, new(searches)))
}

// InterceptRootField waits for the searches.
func (s SearchFirst) InterceptRootField(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	all, _ := ctx.Value(searchesKey{}).(*searches)
	all.found.Do(func() {
		op := graphql.GetOperationContext(ctx)
		all.byAlias = map[string]func() *search.Hits{}
		for _, field := range graphql.CollectFields(op, op.Operation.SelectionSet, []string{"Query"}) {
			if field.Name == "searchIssues" {
				all.byAlias[field.Alias] = sync.OnceValue(func() *search.Hits { return s.ask(ctx, field.ArgumentMap(op.Variables)) })
			}
		}
	})
	// Root fields run concurrently, so their searches do too if each starts with its own.
	hitsOf(ctx)
	for _, ask := range all.byAlias {
		ask()
	}
	return next(ctx)
}

// hitsOf returns what the service said to the present root field, or nil where it was not asked.
func hitsOf(ctx context.Context) *search.Hits {
	if all, ok := ctx.Value(searchesKey{}).(*searches); ok {
		if ask := all.byAlias[graphql.GetRootFieldContext(ctx).Field.Alias]; ask != nil {
			return ask()
		}
	}
	return nil
}

// ask returns nil for arguments that the executor is about to refuse.
func (s SearchFirst) ask(ctx context.Context, args map[string]any) *search.Hits {
	// The executor recovers only within a field. The database then serves the search.
	defer func() {
		if cause := recover(); cause != nil {
			_ = graphql.Recover(ctx, cause) // It logs the cause.
		}
	}()
	var (
		in   search.Input
		errs [4]error
	)
	in.Query, errs[0] = graphql.UnmarshalString(args["query"])
	in.First, errs[1] = optionalArgument(args["first"], graphql.UnmarshalInt)
	in.After, errs[2] = optionalArgument(args["after"], graphql.UnmarshalString)
	if filter := args["filter"]; filter != nil {
		errs[3] = graphql.UnmarshalNamedInputFromContext(ctx, "IssueFilter", filter, &in.Filter)
	}
	if errors.Join(errs[:]...) != nil {
		return nil
	}
	return s.Service.Ask(ctx, reader(ctx).DB(), reader(ctx).Actor, in)
}

func optionalArgument[T any](raw any, unmarshal func(any) (T, error)) (*T, error) {
	if raw == nil {
		return nil, nil
	}
	value, err := unmarshal(raw)
	return &value, err
}
