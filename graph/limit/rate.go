package limit

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"golang.org/x/time/rate"

	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

// maxCallers bounds the buckets kept. The caller who has been quiet for longest gets a new one.
const maxCallers = 50_000

// Rate is a gqlgen extension that limits the operations of each subject of each tenant, over all transports.
type Rate struct {
	perSecond int
	buckets   *lru.Cache[caller, *rate.Limiter]
}

type caller struct{ tenant, subject string }

// NewRate allows each caller so many operations a second, and twice that many at once after a pause.
func NewRate(perSecond int) *Rate {
	buckets, _ := lru.New[caller, *rate.Limiter](maxCallers) // fails only for a count below 1
	return &Rate{perSecond, buckets}
}

// ExtensionName implements graphql.HandlerExtension.
func (*Rate) ExtensionName() string { return "RateLimit" }

// Validate implements graphql.HandlerExtension.
func (*Rate) Validate(graphql.ExecutableSchema) error { return nil }

// MutateOperationParameters counts an operation, before any work is spent on its document.
func (r *Rate) MutateOperationParameters(ctx context.Context, _ *graphql.RawParams) *gqlerror.Error {
	var who caller
	if actor := access.ActorOf(ctx); actor != nil {
		who = caller{actor.Tenant, actor.Subject}
	}
	bucket, ok := r.buckets.Get(who)
	if !ok {
		bucket = rate.NewLimiter(rate.Limit(r.perSecond), 2*r.perSecond)
		if first, raced, _ := r.buckets.PeekOrAdd(who, bucket); raced {
			bucket = first
		}
	}
	if bucket.Allow() {
		return nil
	}
	return gqlerror.Wrap(fault.New(fault.RateLimited,
		"This caller has passed the rate limit of %d operations a second. Wait a second, then retry.", r.perSecond))
}
