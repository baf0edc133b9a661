package broker

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/outbox"
)

var (
	meter          = otel.Meter("docket/broker")
	published, _   = meter.Int64Counter("docket.broker.published", metric.WithDescription("Messages that the broker confirmed."))
	refused, _     = meter.Int64Counter("docket.broker.refusals", metric.WithDescription("Refusals of messages that will be sent again."))
	deadLetters, _ = meter.Int64Counter("docket.broker.dead_letters", metric.WithDescription("Messages set aside after repeated refusals."))
	pending, _     = meter.Int64ObservableGauge("docket.outbox.pending", metric.WithDescription("Messages in the outbox."))
	lag, _         = meter.Float64ObservableGauge("docket.outbox.lag", metric.WithUnit("s"),
		metric.WithDescription("The age of the oldest message in the outbox."))
)

// Relay empties the outbox into RabbitMQ. Every server runs one, and they take turns.
type Relay struct {
	outbox.Relay

	publisher *Publisher
}

// NewRelay opens the outbox, so that every later change is kept for the broker. It does not dial.
// search says that a search service is configured, whose queue the relay then declares.
func NewRelay(ctx context.Context, db *store.DB, url string, search bool) (*Relay, error) {
	publisher, err := NewPublisher(url, search)
	if err != nil {
		return nil, err
	}
	relay := outbox.Relay{DB: db, Publish: publisher.Publish, DeadLetters: map[string]outbox.DeadLetterFunc{}}
	return &Relay{relay, publisher}, outbox.KeepOpen(ctx, db)
}

// Drain publishes all that is due, unless another relay has the turn, which it reports.
func (r *Relay) Drain(ctx context.Context) (busy bool, err error) {
	for {
		// Connecting first declares the queue before there is anything to send, and keeps
		// a server that cannot reach the broker from taking the turn of one that can.
		if err := r.publisher.Connect(ctx); err != nil {
			return false, err
		}
		round, err := r.Round(ctx)
		if err != nil {
			return false, err
		}
		published.Add(ctx, int64(round.Published))
		refused.Add(ctx, int64(round.Refused))
		deadLetters.Add(ctx, int64(round.Dead))
		if round.Refused > 0 {
			slog.WarnContext(ctx, "the broker refused events, which will be sent again", "count", round.Refused, "error", round.Reason)
		}
		if !round.More {
			return round.Busy, nil
		}
	}
}

// Close drops the connection to the broker.
func (r *Relay) Close() { r.publisher.Close() }

// WatchOutbox reports the backlog in metrics until stop is called.
func WatchOutbox(db *store.DB) (stop func() error, err error) {
	gauges, err := meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
		backlog, err := outbox.Waiting(ctx, db)
		if err == nil {
			observer.ObserveInt64(pending, backlog.Messages)
			observer.ObserveFloat64(lag, backlog.Age.Seconds())
		}
		return err
	}, pending, lag)
	if err != nil {
		return nil, err
	}
	return gauges.Unregister, nil
}
