package live

import (
	"context"
	"sync/atomic"

	"github.com/docket/docket/store/fair"
)

// audience says on whose behalf a view reads.
type audience struct {
	first fair.Party
	// shared is set once a second caller has joined.
	shared atomic.Bool
	// present ends when the last member has left.
	present context.Context
	leave   context.CancelFunc
}

func newAudience(first fair.Party) *audience {
	a := &audience{first: first}
	a.present, a.leave = context.WithCancel(context.Background())
	return a
}

func (a *audience) join(party fair.Party) {
	if party != a.first {
		a.shared.Store(true)
	}
}

// party returns whose turn a read takes. A shared view must not wait behind the other views of one of its members.
func (a *audience) party() fair.Party {
	if a.shared.Load() {
		return fair.Party{Tenant: a.first.Tenant}
	}
	return a.first
}

// outlast returns a context for a member's read, which the others still want if that member leaves.
func (a *audience) outlast(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
	stop := context.AfterFunc(a.present, cancel)
	return ctx, func() { stop(); cancel() }
}
