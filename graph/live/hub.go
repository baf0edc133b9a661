// Package live serves Subscription.projectChanges.
//
// A subscriber pulls: it asks for the changes after its cursor, sends them, and waits for the log to grow. Nothing
// is queued for it and nobody waits for it, and catching up is the same as keeping up. Subscribers who would get the
// same answers are in one view, where one of them reads a page and the others take its finished JSON.
package live

import (
	"context"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fair"
	"github.com/docket/docket/store/fault"
)

// MaxSubscriptions is how many subscriptions one caller may hold on one server.
const MaxSubscriptions = 2500

// The name is valid, so there is no error.
var subscribers, _ = otel.Meter("docket/live").Int64UpDownCounter("docket.subscribers", metric.WithDescription("Open subscriptions."))

// Hub is the gqlgen extension that runs subscriptions. Add it after the others that intercept operations.
// A subscription lasts until the context that it was dispatched with ends.
type Hub struct {
	db      *store.DB
	schema  *ast.Schema
	present graphql.ErrorPresenterFunc
	// readers is a part of the pool, so that a change that wakes many views leaves connections to requests.
	readers *fair.Scheduler

	mu      sync.Mutex
	views   map[viewKey]*view
	callers map[store.ID]int
}

// NewHub returns a hub that presents its errors as the server does.
func NewHub(db *store.DB, present graphql.ErrorPresenterFunc) *Hub {
	return &Hub{
		db: db, present: present, readers: fair.New(int(db.Stat().MaxConns() / 2)),
		views: map[viewKey]*view{}, callers: map[store.ID]int{},
	}
}

// ExtensionName implements graphql.HandlerExtension.
func (*Hub) ExtensionName() string { return "Live" }

// Validate implements graphql.HandlerExtension.
func (h *Hub) Validate(schema graphql.ExecutableSchema) error {
	h.schema = schema.Schema()
	return nil
}

type subscriberKey struct{}

// InterceptOperation lets the subscription's resolver call Subscribe, and then responds in place of its channel,
// from which gqlgen would resolve each change for each subscriber.
func (h *Hub) InterceptOperation(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
	op := graphql.GetOperationContext(ctx)
	if op.Operation.Operation != ast.Subscription {
		return next(ctx)
	}
	if len(graphql.CollectFields(op, op.Operation.SelectionSet, []string{h.schema.Subscription.Name})) != 1 {
		return graphql.OneShot(h.failure(ctx, fault.New(fault.InvalidInput, "A subscription must select exactly one field.")))
	}
	s := &subscriber{hub: h, execute: next}
	if refusal := next(context.WithValue(ctx, subscriberKey{}, s)); s.view == nil {
		return refusal
	}
	return s.next
}

// Subscribe makes the subscription that is being resolved answer the changes after a cursor.
// The resolver has found the cursor's project, and its space, as the caller.
func Subscribe(ctx context.Context, space store.ID, after change.Cursor) error {
	s, actor := ctx.Value(subscriberKey{}).(*subscriber), access.ActorOf(ctx)
	h, caller := s.hub, store.UserID(actor.Tenant, actor.Subject)
	op, field := graphql.GetOperationContext(ctx), graphql.GetFieldContext(ctx).Field
	reader := readerFor(actor, space, field.Selections, op.Variables)
	key, err := keyOf(reader, after.ProjectID, op, field)
	if err != nil {
		return err
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	if h.callers[caller] >= MaxSubscriptions {
		return fault.New(fault.LimitExceeded, "This caller has reached the limit of %d open subscriptions. End one first.", MaxSubscriptions)
	}
	v := h.views[key]
	if v == nil {
		v = &view{
			reader: reader, query: newPageQuery(h.schema, after.ProjectID, op, field),
			watch: change.WatchProject(h.db, actor.Tenant, after.ProjectID), audience: newAudience(store.PartyOf(actor)),
		}
		h.views[key] = v
	}
	h.callers[caller]++
	v.members++
	v.audience.join(store.PartyOf(actor))
	subscribers.Add(ctx, 1)
	s.view, s.at, s.lastRead = v, after, v.reads.Load()

	context.AfterFunc(ctx, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		subscribers.Add(ctx, -1)
		if h.callers[caller]--; h.callers[caller] == 0 {
			delete(h.callers, caller)
		}
		if v.members--; v.members == 0 {
			v.audience.leave()
			delete(h.views, key)
			v.watch.Close()
			v.dropAll()
		}
	})
	return nil
}

// failure returns the response that ends a subscription.
func (h *Hub) failure(ctx context.Context, err error) *graphql.Response {
	return &graphql.Response{Errors: gqlerror.List{h.present(ctx, err)}}
}
