package outbox_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/outbox"
)

func TestASlowBrokerKeepsTheTurnAndNoConnection(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("test.note", "")
	slow := outbox.Relay{DB: r.DB, Publish: func(ctx context.Context, _ []*outbox.Message) ([]error, error) {
		require.Eventually(t, func() bool { return r.DB.Stat().AcquiredConns() == 0 }, time.Minute, time.Millisecond)
		r.exec("UPDATE outbox_turn SET held_until = now()")
		require.Eventually(t, func() bool {
			renewed, _ := store.AcrossTenants(ctx, r.DB, func(tx *store.Tx) (bool, error) {
				return store.Value[bool](ctx, tx, store.SQL("SELECT held_until > now() FROM outbox_turn"))
			})
			return renewed
		}, time.Minute, 20*time.Millisecond)
		return []error{nil}, nil
	}}
	round, err := slow.Round(t.Context())
	require.NoError(t, err)
	assert.Equal(t, outbox.Round{Published: 1}, round)
	assert.Zero(t, r.backlog())
}

func TestTheTurnOfADeadRelayRunsOut(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.add("test.note", "")
	r.exec("INSERT INTO outbox_turn (holder, held_until) VALUES (gen_random_uuid(), now() + interval '1 hour')")
	assert.Equal(t, outbox.Round{Busy: true}, r.round())
	r.exec("UPDATE outbox_turn SET held_until = now()")
	assert.Equal(t, outbox.Round{Published: 1}, r.round())
}
