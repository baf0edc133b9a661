package server

import (
	"context"
	"fmt"
	"net/http"
	"net/http/pprof"
)

// Benchmark holds the switches that `make bench` uses.
type Benchmark struct {
	ReferenceExecutor bool   `hidden:"" help:"Leave all selections to gqlgen's own executor, which is slower."`
	ProfileListen     string `hidden:"" placeholder:"HOST:PORT" help:"Where to serve Go's profiles, to anyone who can reach it."`
}

func (s *Server) allowBenchmarks(ctx context.Context) error {
	s.api.ReferenceExecutor = s.cfg.ReferenceExecutor
	if s.cfg.ProfileListen == "" {
		return nil
	}
	listener, err := s.listen(ctx, s.cfg.ProfileListen)
	if err != nil {
		return fmt.Errorf("DOCKET_PROFILE_LISTEN: %w", err)
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /debug/pprof/", pprof.Index)
	routes.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	s.onClose(s.serve(context.WithoutCancel(ctx), listener, routes).Close)
	return nil
}
