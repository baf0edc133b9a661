package broker_test

import (
	"context"
	"strings"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server/broker"
	"github.com/docket/docket/server/broker/brokertest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/outbox"
)

const maxMessageSize = 1 << 20

func message(key outbox.Key, size int) *outbox.Message {
	return &outbox.Message{
		ID: store.NewID(), Tenant: "acme", Key: key, Type: "TestEvent",
		Body: []byte(`{"text":"` + strings.Repeat("a", size) + `"}`), CreatedAt: time.Unix(1_800_000_000, 0),
	}
}

func connect(t *testing.T, mq *brokertest.Broker) *broker.Publisher {
	t.Helper()
	p, err := broker.NewPublisher(mq.URL, true)
	require.NoError(t, err)
	t.Cleanup(p.Close)
	require.NoError(t, p.Connect(t.Context()))
	mq.Drain(t, broker.SearchQueue)
	return p
}

func publishAll(t *testing.T, p *broker.Publisher, messages ...*outbox.Message) {
	t.Helper()
	refusals, err := p.Publish(t.Context(), messages)
	require.NoError(t, err)
	require.Equal(t, make([]error, len(messages)), refusals)
}

func deleteQueue(t *testing.T, mq *brokertest.Broker, name string) {
	t.Helper()
	_, err := mq.Channel(t).QueueDelete(name, false, false, false)
	require.NoError(t, err)
}

func TestMalformedURLKeepsItsPasswordOutOfTheError(t *testing.T) {
	_, err := broker.NewPublisher("amqp://docket:hunter2%zz@127.0.0.1/", false)
	require.ErrorContains(t, err, "percent-encoded")
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestPublisher(t *testing.T) {
	t.Parallel()
	mq := brokertest.Start(t, "max_message_size = 1048576")
	for _, c := range []struct {
		name string
		run  func(*testing.T, *brokertest.Broker, *broker.Publisher)
	}{
		{"routes persistent JSON to the search queue", routes},
		{"keeps what the search service rejects", keepsRejected},
		{"declares a deleted queue again", redeclares},
		{"with no search, declares no queue and uses one that exists", declaresOnlyForSearch},
		{"accepts an operator's own queue", acceptsOtherArguments},
		{"names the message that a full queue refuses", namesNacked},
		{"names the message that is too large", namesOversized},
		{"gets out of a blocked write", survivesAlarm},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(t, mq, connect(t, mq)) })
	}
}

func routes(t *testing.T, mq *brokertest.Broker, p *broker.Publisher) {
	created := message(outbox.IssueCreated, 2)
	publishAll(t, p, message(outbox.IssueReordered, 1), created, message(outbox.ProjectChanged, 1))

	got := mq.Drain(t, broker.SearchQueue)
	require.Len(t, got, 1)
	assert.Equal(t, created.ID.String(), got[0].MessageId)
	assert.Equal(t, "TestEvent", got[0].Type)
	assert.Equal(t, "application/json", got[0].ContentType)
	assert.Equal(t, "acme", got[0].Headers["tenant"])
	assert.Equal(t, amqp.Persistent, got[0].DeliveryMode)
	assert.Equal(t, created.JSON(), got[0].Body)
}

func keepsRejected(t *testing.T, mq *brokertest.Broker, p *broker.Publisher) {
	sent := message(outbox.IssueCreated, 1)
	publishAll(t, p, sent)
	ch := mq.Channel(t)
	delivery, _, err := ch.Get(broker.SearchQueue, false)
	require.NoError(t, err)
	require.NoError(t, delivery.Reject(false))

	require.Eventually(t, func() bool {
		dead, _, _ := ch.Get(broker.DeadLetters, true)
		return dead.MessageId == sent.ID.String()
	}, brokertest.Patience, 10*time.Millisecond)
}

func declaresOnlyForSearch(t *testing.T, mq *brokertest.Broker, _ *broker.Publisher) {
	plain, err := broker.NewPublisher(mq.URL, false)
	require.NoError(t, err)
	t.Cleanup(plain.Close)
	publishAll(t, plain, message(outbox.IssueCreated, 1))
	assert.Len(t, mq.Drain(t, broker.SearchQueue), 1)

	queues := []string{broker.SearchQueue, broker.DeadLetters}
	for _, queue := range queues {
		deleteQueue(t, mq, queue)
	}
	_, err = plain.Publish(t.Context(), []*outbox.Message{message(outbox.IssueCreated, 1)})
	require.ErrorContains(t, err, "are gone")
	publishAll(t, plain, message(outbox.IssueCreated, 1))
	for _, queue := range queues {
		_, err := mq.Channel(t).QueueDeclarePassive(queue, true, false, false, false, nil)
		assert.ErrorContains(t, err, "NOT_FOUND")
	}
}

func redeclares(t *testing.T, mq *brokertest.Broker, p *broker.Publisher) {
	deleteQueue(t, mq, broker.SearchQueue)
	batch := make([]*outbox.Message, outbox.MaxBatch)
	for i := range batch {
		batch[i] = message(outbox.IssueUpdated, 1)
	}
	_, err := p.Publish(t.Context(), batch)
	require.ErrorContains(t, err, "gone")

	publishAll(t, p, batch[0])
	assert.Len(t, mq.Drain(t, broker.SearchQueue), 1)
}

func acceptsOtherArguments(t *testing.T, mq *brokertest.Broker, p *broker.Publisher) {
	p.Close()
	deleteQueue(t, mq, broker.SearchQueue)
	mq.Bind(t, broker.SearchQueue, "unused", nil)

	publishAll(t, p, message(outbox.IssueCreated, 1))
	assert.Len(t, mq.Drain(t, broker.SearchQueue), 1)
}

func namesNacked(t *testing.T, mq *brokertest.Broker, p *broker.Publisher) {
	mq.Bind(t, "full", "project.*", amqp.Table{"x-max-length": 0, "x-overflow": "reject-publish"})
	defer deleteQueue(t, mq, "full")

	refusals, err := p.Publish(t.Context(), []*outbox.Message{message(outbox.ProjectChanged, 1), message(outbox.IssueCreated, 1)})
	require.NoError(t, err)
	require.ErrorContains(t, refusals[0], "full")
	require.NoError(t, refusals[1])
}

func namesOversized(t *testing.T, mq *brokertest.Broker, p *broker.Publisher) {
	const culprit = 3
	batch := make([]*outbox.Message, 7)
	for i := range batch {
		batch[i] = message(outbox.IssueCreated, 1)
	}
	batch[culprit] = message(outbox.IssueCreated, maxMessageSize+1)
	refusals, err := p.Publish(t.Context(), batch)
	require.NoError(t, err)
	require.ErrorContains(t, refusals[culprit], "larger than")

	arrived := map[string]bool{}
	for _, delivery := range mq.Drain(t, broker.SearchQueue) {
		arrived[delivery.MessageId] = true
	}
	for i, m := range batch {
		assert.Equal(t, i != culprit, refusals[i] == nil, "message %d taken", i)
		assert.Equal(t, i != culprit, arrived[m.ID.String()], "message %d arrived", i)
	}
}

func survivesAlarm(t *testing.T, mq *brokertest.Broker, p *broker.Publisher) {
	require.NoError(t, mq.Control(t.Context(), "set_vm_memory_high_watermark", "0"))
	// More than the socket's buffers hold, so that the write itself blocks.
	batch := make([]*outbox.Message, 64)
	for i := range batch {
		batch[i] = message(outbox.ProjectChanged, maxMessageSize/2)
	}
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		defer cancel()
		_, err := p.Publish(ctx, batch)
		assert.ErrorIs(c, err, broker.ErrBlocked)
	}, brokertest.Patience, time.Millisecond)
	require.ErrorIs(t, p.Connect(t.Context()), broker.ErrBlocked)

	require.NoError(t, mq.Control(t.Context(), "set_vm_memory_high_watermark", "0.6"))
	require.Eventually(t, func() bool { return p.Connect(t.Context()) == nil }, brokertest.Patience, 10*time.Millisecond)
	publishAll(t, p, message(outbox.IssueCreated, 1))
	assert.Len(t, mq.Drain(t, broker.SearchQueue), 1)
}
