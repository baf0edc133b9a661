package outbox_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/outbox"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// rig is a relay whose broker takes everything but the keys that it is told to refuse.
type rig struct {
	outbox.Relay

	t      *testing.T
	refuse map[outbox.Key]error
	taken  []*outbox.Message
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t}
	r.DB = storetest.DB(t)
	r.Publish = func(_ context.Context, messages []*outbox.Message) ([]error, error) {
		r.taken = append(r.taken, store.Filter(messages, func(m *outbox.Message) bool { return r.refuse[m.Key] == nil })...)
		return store.Map(messages, func(m *outbox.Message) error { return r.refuse[m.Key] }), nil
	}
	require.NoError(t, outbox.KeepOpen(t.Context(), r.DB))
	return r
}

func entry(key outbox.Key, text string) outbox.Entry {
	return outbox.Entry{ID: store.NewID(), Key: key, Type: "TestEvent", Body: map[string]string{"text": text}}
}

func (r *rig) write(fn func(*store.Tx) error) {
	r.t.Helper()
	_, err := store.Write(r.t.Context(), r.DB, access.System("acme"), func(tx *store.Tx) (any, error) { return nil, fn(tx) })
	require.NoError(r.t, err)
}

func (r *rig) add(key outbox.Key, text string) {
	r.t.Helper()
	r.write(func(tx *store.Tx) error { return outbox.Add(tx, entry(key, text)) })
}

func (r *rig) exec(sql string) {
	r.t.Helper()
	_, err := store.AcrossTenants(r.t.Context(), r.DB, func(tx *store.Tx) (any, error) { return nil, tx.Exec(r.t.Context(), store.SQL(sql)) })
	require.NoError(r.t, err)
}

func (r *rig) round() outbox.Round {
	r.t.Helper()
	round, err := r.Round(r.t.Context())
	require.NoError(r.t, err)
	return round
}

func (r *rig) backlog() outbox.Backlog {
	r.t.Helper()
	backlog, err := outbox.Waiting(r.t.Context(), r.DB)
	require.NoError(r.t, err)
	return backlog
}

func TestNothingIsKeptWithoutABroker(t *testing.T) {
	r := &rig{t: t, Relay: outbox.Relay{DB: storetest.DB(t)}}
	write := func(key string) {
		r.add("test.note", "")
		r.write(func(tx *store.Tx) error {
			p, err := project.Create(t.Context(), tx, project.CreateInput{SpaceID: store.NewID().String(), Key: key, Name: key})
			if err == nil {
				_, err = project.Edit(t.Context(), tx, "id", p.Key, access.Admin)
			}
			return err
		})
	}
	write("ONE")
	assert.Zero(t, r.backlog())

	require.NoError(t, outbox.KeepOpen(t.Context(), r.DB))
	write("TWO")
	assert.GreaterOrEqual(t, r.backlog().Messages, int64(2))
	assert.Positive(t, r.backlog().Age)
}

func TestALateCommitIsNotPassedOver(t *testing.T) {
	r := newRig(t)
	r.write(func(tx *store.Tx) error {
		require.NoError(t, outbox.Add(tx, entry("test.late", "")))
		require.NoError(t, tx.Flush(t.Context()))
		r.add("test.early", "")
		assert.Equal(t, 1, r.round().Published)
		return nil
	})
	assert.Equal(t, 1, r.round().Published)
	assert.Less(t, r.taken[1].Sequence, r.taken[0].Sequence)
	assert.Zero(t, r.backlog())
}

func TestOneRelayAtATimeAndAFailedRoundIsRepeatedExactly(t *testing.T) {
	r := newRig(t)
	r.add("test.note", `"é"`)
	var first []byte
	failing := outbox.Relay{DB: r.DB, Publish: func(_ context.Context, messages []*outbox.Message) ([]error, error) {
		first = messages[0].JSON()
		assert.Equal(t, outbox.Round{Busy: true}, r.round())
		return nil, errors.New("the broker is away")
	}}
	_, err := failing.Round(t.Context())
	require.Error(t, err)

	require.Equal(t, 1, r.round().Published)
	assert.Equal(t, first, r.taken[0].JSON())
	assert.Zero(t, r.taken[0].Refusals)
	var got struct{ Tenant, Text string }
	require.NoError(t, json.Unmarshal(first, &got))
	assert.Equal(t, `acme "é"`, got.Tenant+" "+got.Text)
}

func TestARoundIsBoundedInBytes(t *testing.T) {
	r := newRig(t)
	for range 3 {
		r.add("test.large", strings.Repeat("a", 5<<20))
	}
	assert.Equal(t, outbox.Round{Published: 2, More: true}, r.round())
	assert.Equal(t, outbox.Round{Published: 1}, r.round())
}

func TestRefusedMessagesStepAsideAndOnlyThoseWithAKeeperDie(t *testing.T) {
	r := newRig(t)
	full := errors.New("the queue is full")
	r.refuse = map[outbox.Key]error{"tracker.item_created": full, outbox.IssueCreated: full}
	var dead []string
	r.DeadLetters = map[string]outbox.DeadLetterFunc{"tracker": func(_ context.Context, tx *store.Tx, m *outbox.Message, reason string) error {
		dead = append(dead, tx.Actor.Tenant, string(m.Key), reason)
		return nil
	}}
	r.add("tracker.item_created", "")
	r.add(outbox.IssueCreated, "")
	r.add("test.note", "")
	require.Equal(t, outbox.Round{Published: 1, Refused: 2, Reason: full}, r.round())

	for range outbox.MaxRefusals - 1 {
		require.Empty(t, dead)
		r.exec("UPDATE outbox SET due_at = now()")
		r.round()
	}
	assert.Equal(t, []string{"acme", "tracker.item_created", "the queue is full"}, dead)
	assert.Equal(t, outbox.Round{}, r.round(), "the other is not due yet")

	clear(r.refuse)
	r.exec("UPDATE outbox SET due_at = now()")
	assert.Equal(t, outbox.Round{Published: 1}, r.round())
	assert.Zero(t, r.backlog())
}
