package connector_test

import (
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/metric/metricdata"
	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/docket/docket/store/ledger"
)

// The package's tracers and counters bind to the first providers for good, so a repeated run needs the same ones.
var spans, gauges = tracetest.NewInMemoryExporter(), metric.NewManualReader(metric.WithTemporalitySelector(
	func(metric.InstrumentKind) metricdata.Temporality { return metricdata.DeltaTemporality }))

var observe = sync.OnceFunc(func() {
	otel.SetTracerProvider(trace.NewTracerProvider(trace.WithSyncer(spans)))
	otel.SetMeterProvider(metric.NewMeterProvider(metric.WithReader(gauges)))
})

// It is not parallel, because the providers are global.
func TestSpansAndMetrics(t *testing.T) {
	observe()
	var collected metricdata.ResourceMetrics
	require.NoError(t, gauges.Collect(t.Context(), &collected))
	spans.Reset()

	w := start(t, often)
	github := w.gitHub()
	github.Comment(t, w.filed("private-key"), "\x00")
	w.await("a dead letter", "deadLetters.nodes.0")
	for i := range ledger.WriteCap + 2 {
		w.comment("private-key", fmt.Sprint(i), "run-1")
	}
	w.Must(`{ workspace(id: "ops") { trackerItems { nodes { name } } } }`, nil)

	attributes := map[string][]attribute.KeyValue{}
	for _, span := range spans.GetSpans() {
		attributes[span.Name] = span.Attributes
		for _, secret := range []string{"private-key", w.site.Account.Token} {
			assert.NotContains(t, fmt.Sprint(span.Attributes, span.Status), secret)
		}
	}
	for _, name := range []string{"ledger.items", "ledger.status", "tracker.create", "tracker.changed"} {
		assert.Subset(t, attributes[name], []attribute.KeyValue{attribute.String("docket.tenant", "acme"), attribute.String("docket.workspace", "ops")}, name)
	}

	require.NoError(t, gauges.Collect(t.Context(), &collected))
	values := map[string]metricdata.Aggregation{}
	for _, scope := range collected.ScopeMetrics {
		for _, m := range scope.Metrics {
			values[m.Name] = m.Data
		}
	}
	assert.Equal(t, int64(2), values["docket.tracker.cap_refusals"].(metricdata.Sum[int64]).DataPoints[0].Value)
	assert.Equal(t, int64(1), values["docket.follower.dead_letters"].(metricdata.Gauge[int64]).DataPoints[0].Value)
	assert.NotZero(t, values["docket.follower.lag"].(metricdata.Gauge[float64]).DataPoints[0].Value)
}
