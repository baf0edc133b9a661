package telemetry

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/trace"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// TraceSQL is a store.Option that gives each round trip of a traced operation a span.
// The statements in it hold no values, since the store binds them all.
func TraceSQL(config *pgxpool.Config) { config.ConnConfig.Tracer = sqlTracer{} }

type sqlTracer struct{}

var _ pgx.BatchTracer = sqlTracer{}

func (sqlTracer) TraceBatchStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchStartData) context.Context {
	// Otherwise every poll of a background job would be a trace of its own.
	if !trace.SpanFromContext(ctx).IsRecording() {
		return ctx
	}
	var statements []byte
	for _, query := range data.Batch.QueuedQueries {
		statements = append(append(statements, query.SQL...), ";\n"...)
	}
	ctx, span := tracer.Start(ctx, "sql", trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
		attribute.String("db.system.name", "postgresql"), attribute.Int("db.operation.batch.size", data.Batch.Len()),
		attribute.String("db.query.text", string(statements[:min(len(statements), 8<<10)]))))
	if actor := access.ActorOf(ctx); actor != nil {
		span.SetAttributes(attribute.String("docket.tenant", actor.Tenant))
	}
	return ctx
}

func (sqlTracer) TraceBatchEnd(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchEndData) {
	span := trace.SpanFromContext(ctx)
	// PostgreSQL's messages quote values, so only the code is kept.
	if refusal, ok := errors.AsType[*pgconn.PgError](data.Err); ok {
		span.SetStatus(codes.Error, refusal.Code)
	} else if data.Err != nil {
		span.SetStatus(codes.Error, "no answer")
	}
	span.End()
}

func (sqlTracer) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}

// The store sends only batches; pgx asks for these two all the same.
func (sqlTracer) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	return ctx
}

func (sqlTracer) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

// WatchPool reports a connection pool in the metrics until stop is called.
func WatchPool(db *store.DB) (stop func() error, err error) {
	connections := must(meter.Int64ObservableGauge("docket.pool.connections", metric.WithDescription("Database connections, by state.")))
	limit := must(meter.Int64ObservableGauge("docket.pool.limit", metric.WithDescription("The most connections that the pool opens.")))
	waited := must(meter.Float64ObservableCounter("docket.pool.wait", metric.WithUnit("s"),
		metric.WithDescription("Time spent waiting for a connection.")))
	watch, err := meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		now, load := db.Stat(), db.Load()
		o.ObserveInt64(connections, int64(now.AcquiredConns()), metric.WithAttributes(attribute.String("state", "used")))
		o.ObserveInt64(connections, int64(now.IdleConns()), metric.WithAttributes(attribute.String("state", "idle")))
		o.ObserveInt64(limit, int64(now.MaxConns()))
		o.ObserveFloat64(waited, (now.EmptyAcquireWaitTime() + load.Connections.Waited + load.Writes.Waited).Seconds())
		return nil
	}, connections, limit, waited)
	if err != nil {
		return nil, err
	}
	return watch.Unregister, nil
}
