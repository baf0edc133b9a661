package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime/debug"

	"github.com/docket/docket/server"
)

// gcPercent suits a heap of a few megabytes that turns over with every request.
const gcPercent = 400

type serveCommand struct {
	server.Config `embed:""`
}

func (c *serveCommand) Run(ctx context.Context) error {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	srv, err := server.Start(ctx, c.Config)
	if err != nil {
		return err
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		go srv.LimitRuntime(ctx)
	}
	slog.InfoContext(ctx, "started", "version", server.Version(), "url", srv.URL())
	fmt.Printf("Docket is serving %s/graphql\n", srv.URL())
	if c.Demo {
		address, err := srv.DemoURL()
		if err != nil {
			return errors.Join(err, srv.Close())
		}
		fmt.Printf("\nOpen GraphiQL, signed in to the demo:\n  %s\n\n", address)
	}

	select {
	case <-ctx.Done():
	case err = <-srv.Failed():
	}
	slog.InfoContext(ctx, "shutting down")
	return errors.Join(err, srv.Close())
}
