package telemetry

import (
	"context"
	"time"

	"go.opentelemetry.io/otel/metric"
)

// gaugeTimeout keeps a scrape within Prometheus's ten seconds while the database hangs or the pool is used up.
const gaugeTimeout = 2 * time.Second

// timedProvider limits the time of every gauge's callback, since the exporter gives them no deadline.
// A scrape then lacks only the gauges that could not be read.
type timedProvider struct{ metric.MeterProvider }

func (p timedProvider) Meter(name string, options ...metric.MeterOption) metric.Meter {
	return timedMeter{p.MeterProvider.Meter(name, options...)}
}

type timedMeter struct{ metric.Meter }

func (m timedMeter) RegisterCallback(observe metric.Callback, instruments ...metric.Observable) (metric.Registration, error) {
	return m.Meter.RegisterCallback(func(ctx context.Context, observer metric.Observer) error {
		ctx, cancel := context.WithTimeout(ctx, gaugeTimeout)
		defer cancel()
		return observe(ctx, observer)
	}, instruments...)
}
