package graph

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/docket/docket/graph/loader"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/ledger"
)

// withAliases answers load for the workspaces. Each root field has levels of its own, so a page that asks for several
// workspaces under aliases would read once for each. Here the first reads for all that select the same path
// with the same arguments.
func withAliases[V any](ctx context.Context, workspaces []*ledger.Workspace, path []string, load func([]*ledger.Workspace) ([]V, error)) ([]V, error) {
	op := graphql.GetOperationContext(ctx)
	if len(workspaces) != 1 || op.Operation.Operation != ast.Query {
		return load(workspaces)
	}
	args := argumentsOf(op, graphql.GetFieldContext(ctx).Field)
	shared, _ := loader.For(ctx).Shared.LoadOrStore(fmt.Sprint(path, args), sync.OnceValues(func() (map[store.ID]V, error) {
		all := slices.Concat(workspaces, aliasedWorkspaces(ctx, path, args))
		all = slices.CompactFunc(slices.SortedFunc(slices.Values(all), func(a, b *ledger.Workspace) int { return a.ID.Compare(b.ID) }),
			func(a, b *ledger.Workspace) bool { return a.ID == b.ID })
		values, err := load(all)
		byID := make(map[store.ID]V, len(values))
		for i, value := range values {
			byID[all[i].ID] = value
		}
		return byID, err
	}))
	byID, err := shared.(func() (map[store.ID]V, error))()
	if value, ok := byID[workspaces[0].ID]; ok || err != nil {
		return []V{value}, err
	}
	return load(workspaces)
}

// aliasedWorkspaces answers the workspaces of the root fields that select the path. Each of those fields reports its own error.
func aliasedWorkspaces(ctx context.Context, path []string, args string) (found []*ledger.Workspace) {
	op := graphql.GetOperationContext(ctx)
	for _, field := range graphql.CollectFields(op, op.Operation.SelectionSet, nil) {
		if field.Name == "workspace" && selectsPath(op, field, path, args) {
			ref := fmt.Sprint(field.ArgumentMap(op.Variables)["id"])
			if w, err := ledger.Find(ctx, reader(ctx), "id", ref, access.Viewer); err == nil {
				found = append(found, w)
			}
		}
	}
	return found
}

func selectsPath(op *graphql.OperationContext, field graphql.CollectedField, path []string, args string) bool {
	if len(path) == 0 {
		return argumentsOf(op, field) == args
	}
	return slices.ContainsFunc(graphql.CollectFields(op, field.Selections, nil), func(below graphql.CollectedField) bool {
		return below.Name == path[0] && selectsPath(op, below, path[1:], args)
	})
}

func argumentsOf(op *graphql.OperationContext, field graphql.CollectedField) string {
	return fmt.Sprintf("%#v", field.ArgumentMap(op.Variables))
}
