// Package graph holds the resolvers, which package api serves. They are thin: they hold no SQL and check no permission.
//
// A resolver of anything but a root field gets all the parents of its level and returns a value for each,
// so no read can fan out. gqlgen's executor and package selection call the same resolvers.
package graph

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/docket/docket/connector"
	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/loader"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/idempotency"
)

// Services is what the resolvers need from the server around them.
type Services struct {
	DB *store.DB
	// Connector serves the workspaces.
	Connector *connector.Connector
	// PublicURL is where clients reach the server, with no slash at its end.
	PublicURL string
	// TrashRetention is how long a deleted issue is kept. Zero is for good.
	TrashRetention time.Duration
	// RequestTimeout is how long a query or mutation may run. Zero is no limit.
	RequestTimeout time.Duration
}

// WithTimeout returns a context that ends at the request timeout, if there is one.
func (s Services) WithTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.RequestTimeout == 0 {
		return ctx, func() {}
	}
	return store.WithTimeLimit(ctx, s.RequestTimeout)
}

// NewResolvers returns the resolvers of the whole schema.
func NewResolvers(services Services) exec.ResolverRoot { return &root{services} }

type root struct{ Services }

type (
	queryResolver    struct{ *root }
	mutationResolver struct{ *root }
)

func (r *root) Query() exec.QueryResolver       { return queryResolver{r} }
func (r *root) Mutation() exec.MutationResolver { return mutationResolver{r} }

// reader returns the transaction that the present answer is read in.
func reader(ctx context.Context) *store.Tx { return loader.For(ctx).Tx }

// write commits an operation on the argument input. The payload is read afterwards.
func write[In, Out any](ctx context.Context, operation func(context.Context, *store.Tx, In) (Out, error), in In) (Out, error) {
	out, err := store.WriteFor(ctx, reader(ctx), func(tx *store.Tx) (Out, error) {
		idempotency.Record(ctx, tx)
		return operation(ctx, tx, in)
	})
	return out, outcome(ctx, err)
}

// outcome ends a mutation's work. After a success, any error in the payload says that the change stays.
func outcome(ctx context.Context, err error) error {
	if err == nil {
		store.MarkMaybeApplied(ctx)
	}
	return idempotency.Explain(ctx, inInput(err))
}

// inInput puts the field that a refusal blames under the argument input. Some refusals, such as FORBIDDEN, blame none.
func inInput(err error) error {
	if f, ok := errors.AsType[*fault.Error](err); ok && f.Field != "" {
		return f.At("input")
	}
	return err
}

func deleted(id store.ID, err error) (*model.DeletePayload, error) {
	return &model.DeletePayload{DeletedID: id.String()}, err
}

// cached returns what pick takes from a cached kind for each parent.
func cached[P, T, V any](ctx context.Context, kind *store.Cached[T], parents []P, pick func(store.Set[T], P) V) ([]V, error) {
	set, err := kind.Read(ctx, reader(ctx))
	if err != nil {
		return nil, err
	}
	return store.Map(parents, func(parent P) V { return pick(set, parent) }), nil
}

// one returns the entity that each parent refers to.
func one[P, T any](ctx context.Context, kind *store.Cached[T], parents []P, id func(P) store.ID) ([]*T, error) {
	return stillThere(optional(ctx, kind, parents, id))
}

// stillThere refuses where something that a field must answer is missing. That happens only in a payload,
// which is read after its commit, and so perhaps after another caller's deletion.
func stillThere[T any](found []*T, err error) ([]*T, error) {
	if err == nil && slices.Contains(found, nil) {
		return nil, fault.New(fault.NotFound, "The change is saved, but what this field refers to has been deleted since. Load it again.")
	}
	return found, err
}

// optional is one for a field that may be null.
func optional[P, T any](ctx context.Context, kind *store.Cached[T], parents []P, id func(P) store.ID) ([]*T, error) {
	return cached(ctx, kind, parents, func(set store.Set[T], parent P) *T { return set.Get(id(parent)) })
}

// many returns the entities that each parent lists.
func many[P, T any](ctx context.Context, kind *store.Cached[T], parents []P, ids func(P) []store.ID) ([][]*T, error) {
	return cached(ctx, kind, parents, func(set store.Set[T], parent P) []*T { return set.GetAll(ids(parent)) })
}

// owned returns the entities that belong to each parent.
func owned[P, T any](ctx context.Context, kind *store.Cached[T], parents []P, id func(P) store.ID) ([][]*T, error) {
	return cached(ctx, kind, parents, func(set store.Set[T], parent P) []*T { return set.Of(id(parent)) })
}

// once calls load with each parent once, however often it occurs on its level, and returns a value for every occurrence.
func once[P comparable, V any](parents []P, load func([]P) ([]V, error)) ([]V, error) {
	distinct, places := store.Distinct(parents)
	values, err := load(distinct)
	if err != nil {
		return nil, err
	}
	return store.Map(places, func(place int) V { return values[place] }), nil
}

// merged is once, with the parents that other root fields have for the same field and arguments added to the call.
func merged[P comparable, V any](ctx context.Context, parents []P, load func([]P) ([]V, error)) ([]V, error) {
	return loader.ByField(ctx, parents, func(_ context.Context, parents []P) ([]V, error) { return once(parents, load) })
}

// connections returns a connection for each owner, from the listing that list makes for all of them.
func connections[P comparable, T any](ctx context.Context, owners []P, list func([]P) (store.Listing[T], error)) ([]*model.Connection[T], error) {
	return merged(ctx, owners, func(owners []P) ([]*model.Connection[T], error) {
		listing, err := list(owners)
		return model.Connections(ctx, listing, len(owners)), err
	})
}
