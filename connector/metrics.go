package connector

import (
	"context"
	"errors"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/metric"

	"github.com/docket/docket/store/ledger"
)

var meter = otel.Meter("docket/connector")

// The name is valid, so there is no error, and with one the counter would still be safe to use.
var capRefusals, _ = meter.Int64Counter("docket.tracker.cap_refusals",
	metric.WithDescription("Comments and updates refused with TRACKER_LOOP."))

// observeHealth reads the followers' gauges from the ledger at each scrape, so every server reports the same values.
func (c *Connector) observeHealth() (stop func(), err error) {
	lag, lagErr := meter.Float64ObservableGauge("docket.follower.lag", metric.WithUnit("s"),
		metric.WithDescription("The longest that a follower has gone without a whole read."))
	letters, lettersErr := meter.Int64ObservableGauge("docket.follower.dead_letters",
		metric.WithDescription("Tracker events that wait to be retried or discarded."))
	if err := errors.Join(lagErr, lettersErr); err != nil {
		return nil, err
	}
	registration, err := meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		health, err := ledger.HealthOf(ctx, c.db)
		if err == nil {
			o.ObserveFloat64(lag, health.Lag.Seconds())
			o.ObserveInt64(letters, health.DeadLetters)
		}
		return err
	}, lag, letters)
	return func() { _ = registration.Unregister() }, err
}
