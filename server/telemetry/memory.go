package telemetry

import (
	"context"

	"go.opentelemetry.io/otel/metric"

	"github.com/docket/docket/store/budget"
)

// WatchMemory reports the memory budget in the metrics until stop is called.
func WatchMemory(stat func() budget.Stat) (stop func() error, err error) {
	bytes := func(name, description string) metric.Int64ObservableGauge {
		return must(meter.Int64ObservableGauge(name, metric.WithUnit("By"), metric.WithDescription(description)))
	}
	size := bytes("docket.memory.budget", "The size of the memory budget.")
	used := bytes("docket.memory.used", "What requests hold of the memory budget.")
	peak := bytes("docket.memory.peak", "The most that requests have held of the memory budget.")
	waiting := must(meter.Int64ObservableGauge("docket.memory.waiting", metric.WithDescription("Requests that are queued for memory.")))
	watch, err := meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		now := stat()
		o.ObserveInt64(size, int64(now.Size))
		o.ObserveInt64(used, int64(now.Used))
		o.ObserveInt64(peak, int64(now.Peak))
		o.ObserveInt64(waiting, int64(now.Waiting))
		return nil
	}, size, used, peak, waiting)
	if err != nil {
		return nil, err
	}
	return watch.Unregister, nil
}
