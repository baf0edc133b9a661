//go:build unix

// Package brokertest gives a test a RabbitMQ of its own.
package brokertest

import (
	"errors"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server/broker"
	"github.com/docket/docket/server/broker/localmq"
	"github.com/docket/docket/server/envtest"
)

// Patience bounds a wait for something that must happen. Only a failing test uses it up.
const Patience = time.Minute

// Broker is a private RabbitMQ that ends with its test. Starting one takes seconds, so share it between subtests.
type Broker struct {
	*localmq.Broker
}

// Start runs a broker with further lines of rabbitmq.conf. Without RabbitMQ it skips the test, or fails it in CI.
func Start(t testing.TB, settings ...string) *Broker {
	t.Helper()
	b, err := localmq.New(t.TempDir(), settings...)
	if errors.Is(err, localmq.ErrNotInstalled) {
		envtest.Missing(t, "RabbitMQ", localmq.HowToInstall)
	}
	require.NoError(t, err)
	t.Cleanup(b.Kill)
	require.NoError(t, b.Start(t.Context()))
	return &Broker{b}
}

// Channel opens a connection and a channel that last as long as the test.
func (b *Broker) Channel(t testing.TB) *amqp.Channel {
	t.Helper()
	conn, err := amqp.Dial(b.URL)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.CloseDeadline(time.Now().Add(time.Second)) })
	ch, err := conn.Channel()
	require.NoError(t, err)
	return ch
}

// Bind declares a durable queue that gets the events whose routing key matches the pattern.
func (b *Broker) Bind(t testing.TB, queue, pattern string, args amqp.Table) {
	t.Helper()
	ch := b.Channel(t)
	require.NoError(t, ch.ExchangeDeclare(broker.Exchange, amqp.ExchangeTopic, true, false, false, false, nil))
	_, err := ch.QueueDeclare(queue, true, false, false, false, args)
	require.NoError(t, err)
	require.NoError(t, ch.QueueBind(queue, pattern, broker.Exchange, false, nil))
}

// Drain takes all that a queue holds now.
func (b *Broker) Drain(t testing.TB, queue string) []amqp.Delivery {
	t.Helper()
	ch := b.Channel(t)
	var deliveries []amqp.Delivery
	for {
		delivery, ok, err := ch.Get(queue, true)
		require.NoError(t, err)
		if !ok {
			return deliveries
		}
		deliveries = append(deliveries, delivery)
	}
}
