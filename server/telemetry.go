package server

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/docket/docket/server/telemetry"
)

// Telemetry says where traces and metrics go. With neither address, none are gathered.
type Telemetry struct {
	MetricsListen string  `placeholder:"HOST:PORT" help:"Where to serve /metrics for Prometheus, apart from the public address."`
	OTLPEndpoint  string  `name:"otlp-endpoint" placeholder:"URL" help:"An OTLP/HTTP collector for traces, such as http://localhost:4318."`
	TraceRatio    float64 `default:"1" help:"The share of traces that is kept, where the caller has not decided."`
}

func (s *Server) exportTraces(ctx context.Context) error {
	if s.cfg.OTLPEndpoint == "" {
		return nil
	}
	stop, err := telemetry.ExportTraces(ctx, s.cfg.OTLPEndpoint, s.cfg.TraceRatio, Version())
	if err != nil {
		return err
	}
	s.onClose(func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		if err := stop(ctx); err != nil {
			slog.Warn("cannot export the last spans", "error", err)
		}
		return nil
	})
	return nil
}

func (s *Server) exportMetrics(ctx context.Context) error {
	if s.cfg.MetricsListen == "" {
		return nil
	}
	metrics, err := telemetry.ExportMetrics(ctx, Version())
	if err != nil {
		return err
	}
	listener, err := s.listen(ctx, s.cfg.MetricsListen)
	if err != nil {
		return fmt.Errorf("DOCKET_METRICS_LISTEN: %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", metrics)
	s.onClose(s.serve(context.WithoutCancel(ctx), listener, routes).Close)
	slog.InfoContext(ctx, "serving metrics", "url", "http://"+listener.Addr().String()+"/metrics")
	return nil
}
