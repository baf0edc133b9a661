package graph

import (
	"context"

	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/attachment"
	"github.com/docket/docket/store/board"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/ledger"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/sprint"
	"github.com/docket/docket/store/user"
	"github.com/docket/docket/store/view"
)

type nodeFetcher func(context.Context, *store.Tx, store.ID) (model.Node, error)

// nodeFetchers has an entry for each kind in the view node. Each reads the way every other field does, under the same checks.
var nodeFetchers = map[string]nodeFetcher{
	"issue":        storedNode[issue.Issue],
	"comment":      storedNode[comment.Comment],
	"attachment":   storedNode[attachment.Attachment],
	"person":       userNode,
	"project":      cachedNode(project.Projects),
	"board":        cachedNode(board.Boards),
	"board_column": cachedNode(board.Columns),
	"sprint":       cachedNode(sprint.Sprints),
	"status":       cachedNode(catalog.Statuses),
	"workflow":     cachedNode(catalog.Workflows),
	"issue_type":   cachedNode(catalog.IssueTypes),
	"label":        cachedNode(catalog.Labels),
	"link_type":    cachedNode(catalog.LinkTypes),
	"custom_field": cachedNode(catalog.CustomFields),
	"saved_view":   viewNode,
	"space":        spaceNode,
}

func (queryResolver) Node(ctx context.Context, ref string) (model.Node, error) {
	tx, id := reader(ctx), store.ParseID(ref)
	if _, granted := tx.Actor.Spaces[id.String()]; granted {
		return spaceNode(ctx, tx, id)
	}
	if ledger.IsWorkspaceID(id) {
		if w, err := ledger.ByID(ctx, tx, id); w != nil || err != nil {
			return asNode(w, err)
		}
	}
	kinds, err := store.KindsOf(ctx, tx, []store.ID{id})
	if err != nil || kinds[0] == "" {
		return nil, err
	}
	return nodeFetchers[kinds[0]](ctx, tx, id)
}

func asNode[T any](found *T, err error) (model.Node, error) {
	if found == nil {
		return nil, err
	}
	return found, err
}

func storedNode[T any](ctx context.Context, tx *store.Tx, id store.ID) (model.Node, error) {
	return asNode(store.Get[T](ctx, tx, id))
}

func cachedNode[T any](kind *store.Cached[T]) nodeFetcher {
	return func(ctx context.Context, tx *store.Tx, id store.ID) (model.Node, error) {
		return asNode(kind.Lookup(ctx, tx, id.String()))
	}
}

func userNode(ctx context.Context, tx *store.Tx, id store.ID) (model.Node, error) {
	return asNode(user.Lookup(ctx, tx, id.String()))
}

func viewNode(ctx context.Context, tx *store.Tx, id store.ID) (model.Node, error) {
	return asNode(view.Lookup(ctx, tx, id))
}

func spaceNode(_ context.Context, tx *store.Tx, id store.ID) (model.Node, error) {
	if !tx.CanSee(id) {
		return nil, nil
	}
	return &model.Space{ID: id}, nil
}
