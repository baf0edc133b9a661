// Package telemetry sets up logs, traces and metrics, and observes HTTP requests, GraphQL operations and SQL.
//
// Other packages use slog's default logger and OpenTelemetry's global tracer and meter, which do nothing until
// this package installs providers. Nothing that a user wrote, and no secret, may go into any of them.
package telemetry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/propagation"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

var (
	tracer = otel.Tracer("docket/server")
	meter  = otel.Meter("docket/server")
	warn   = otel.ErrorHandlerFunc(func(err error) { slog.Warn("cannot export telemetry", "error", err) })
)

// ExportTraces sends the process's spans to an OTLP/HTTP collector until stop is called.
// It samples the given share of the traces that begin here, and follows the caller's choice for the others.
func ExportTraces(ctx context.Context, endpoint string, ratio float64, version string) (stop func(context.Context) error, err error) {
	base, err := url.Parse(endpoint)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("the OTLP endpoint must be an http or https address, such as http://localhost:4318")
	}
	if !(ratio >= 0 && ratio <= 1) {
		return nil, fmt.Errorf("the trace ratio must be from 0 to 1, not %v", ratio)
	}
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(base.JoinPath("v1/traces").String()))
	if err != nil {
		return nil, err
	}
	service, err := describe(ctx, version)
	if err != nil {
		return nil, err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service),
		sdktrace.WithSampler(sdktrace.ParentBased(sdktrace.TraceIDRatioBased(ratio))))
	otel.SetErrorHandler(warn)
	otel.SetTextMapPropagator(propagation.TraceContext{})
	otel.SetTracerProvider(provider)
	return provider.Shutdown, nil
}

// ExportMetrics returns a handler that serves the process's metrics to Prometheus.
func ExportMetrics(ctx context.Context, version string) (http.Handler, error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	exporter, err := otelprometheus.New(otelprometheus.WithRegisterer(registry), otelprometheus.WithoutScopeInfo())
	if err != nil {
		return nil, err
	}
	service, err := describe(ctx, version)
	if err != nil {
		return nil, err
	}
	otel.SetErrorHandler(warn)
	otel.SetMeterProvider(timedProvider{sdkmetric.NewMeterProvider(sdkmetric.WithReader(exporter), sdkmetric.WithResource(service))})
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}), nil
}

func describe(ctx context.Context, version string) (*resource.Resource, error) {
	return resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", "docket"), attribute.String("service.version", version)),
		resource.WithFromEnv())
}

// must is for instruments, which fail only for a malformed name.
func must[T any](instrument T, err error) T {
	if err != nil {
		panic(err)
	}
	return instrument
}
