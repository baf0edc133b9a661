package graph

import (
	"context"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/loader"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/ledger"
)

type (
	workspaceResolver         struct{ *root }
	trackerStatusResolver     struct{ *root }
	trackerItemResolver       struct{ *root }
	trackerItemWritesResolver struct{ *root }
)

func (r *root) Workspace() exec.WorkspaceResolver         { return workspaceResolver{r} }
func (r *root) TrackerStatus() exec.TrackerStatusResolver { return trackerStatusResolver{r} }
func (r *root) TrackerItem() exec.TrackerItemResolver     { return trackerItemResolver{r} }
func (r *root) TrackerItemWrites() exec.TrackerItemWritesResolver {
	return trackerItemWritesResolver{r}
}

func workspaceID(w *ledger.Workspace) store.ID { return w.ID }
func workspaceIDOf(s *ledger.Status) store.ID  { return s.Workspace.ID }

func (queryResolver) Workspaces(ctx context.Context) ([]*ledger.Workspace, error) {
	return ledger.Workspaces(ctx, reader(ctx))
}

func (r queryResolver) Workspace(ctx context.Context, ref string) (*ledger.Workspace, error) {
	w, err := ledger.Find(ctx, reader(ctx), "id", ref, access.Viewer)
	if fault.CodeOf(err) == fault.NotFound {
		return nil, nil
	}
	if err == nil {
		r.Connector.Register(ctx, reader(ctx).Actor, w)
	}
	return w, err
}

func (workspaceResolver) ViewerRole(ctx context.Context, workspaces []*ledger.Workspace) ([]access.Role, error) {
	return store.Map(workspaces, func(w *ledger.Workspace) access.Role { return w.Role(reader(ctx).Actor) }), nil
}

func (workspaceResolver) TrackerItems(ctx context.Context, workspaces []*ledger.Workspace, chain *string, first *int, after *string) ([]*model.TrackerItemConnection, error) {
	return connections(ctx, workspaces, func(all []*ledger.Workspace) (store.Listing[*ledger.Item], error) {
		listing, err := ledger.Items(reader(ctx), store.Map(all, workspaceID), chain, store.PageArgs{First: first, After: after})
		listing.Pages, listing.Counts = ledgerSpan("ledger.items", all, listing.Pages), ledgerSpan("ledger.count", all, listing.Counts)
		return listing, err
	})
}

func (workspaceResolver) TrackerEvents(ctx context.Context, workspaces []*ledger.Workspace, first *int, after *string) ([]*model.TrackerEventConnection, error) {
	return connections(ctx, store.Map(workspaces, workspaceID), func(ids []store.ID) (store.Listing[*ledger.Event], error) {
		return ledger.Events(reader(ctx), ids, store.PageArgs{First: first, After: after})
	})
}

func (workspaceResolver) TrackerStatus(ctx context.Context, workspaces []*ledger.Workspace) ([]*ledger.Status, error) {
	statuses, err := loader.Named(ctx, "trackerStatus", workspaces, func(ctx context.Context, all []*ledger.Workspace) ([]*ledger.Status, error) {
		return ledgerSpan("ledger.status", all, func(ctx context.Context) ([]*ledger.Status, error) {
			return ledger.Statuses(ctx, reader(ctx), all)
		})(ctx)
	})
	if err != nil || !slices.Contains(statuses, nil) {
		return statuses, err
	}
	return statuses, graphql.BatchErrorList(store.Map(workspaces, func(w *ledger.Workspace) error {
		return w.Require(reader(ctx).Actor, access.Operator)
	}))
}

func (r trackerStatusResolver) WebhookURL(ctx context.Context, statuses []*ledger.Status) ([]*string, error) {
	return store.Map(statuses, func(s *ledger.Status) *string {
		return r.Connector.WebhookURL(reader(ctx).Actor.Tenant, s.Workspace.Tracker)
	}), nil
}

func (trackerStatusResolver) DeadLetters(ctx context.Context, statuses []*ledger.Status, first *int, after *string) ([]*model.DeadLetterConnection, error) {
	return connections(ctx, store.Map(statuses, workspaceIDOf), func(ids []store.ID) (store.Listing[*ledger.DeadLetter], error) {
		return ledger.DeadLetters(reader(ctx), ids, store.PageArgs{First: first, After: after})
	})
}

func (trackerStatusResolver) Writes(ctx context.Context, statuses []*ledger.Status) ([][]*ledger.ItemWrites, error) {
	return merged(ctx, store.Map(statuses, workspaceIDOf), func(ids []store.ID) ([][]*ledger.ItemWrites, error) {
		return ledger.Writes(ctx, reader(ctx), ids)
	})
}

func (r trackerItemResolver) Link(ctx context.Context, items []*ledger.Item) ([]*string, error) {
	return r.Connector.Links(ctx, reader(ctx), items)
}

func (r trackerItemWritesResolver) Link(ctx context.Context, writes []*ledger.ItemWrites) ([]*string, error) {
	return r.Connector.Links(ctx, reader(ctx), store.Map(writes, func(w *ledger.ItemWrites) *ledger.Item { return &w.Item }))
}

var ledgerTracer = otel.Tracer("docket/ledger")

// ledgerSpan puts a read of the ledger in a span that names the tenant and the workspaces.
func ledgerSpan[T any](name string, workspaces []*ledger.Workspace, read func(context.Context) (T, error)) func(context.Context) (T, error) {
	return func(ctx context.Context) (T, error) {
		keys := store.Map(workspaces, func(w *ledger.Workspace) string { return w.Key })
		ctx, span := ledgerTracer.Start(ctx, name, trace.WithAttributes(
			attribute.String("docket.tenant", reader(ctx).Actor.Tenant), attribute.String("docket.workspace", strings.Join(keys, ","))))
		defer span.End()
		return read(ctx)
	}
}
