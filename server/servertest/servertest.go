// Package servertest runs a whole Docket for a test, in the test's own process or as a real one, and calls its API.
// A package that uses it calls storetest.Main from TestMain.
package servertest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server"
	"github.com/docket/docket/store/storetest"
)

// Server is a Docket in the test's own process.
type Server struct {
	Endpoint
	*server.Server
}

// Start serves a new database on a free port until the test ends. adjust may change any setting.
func Start(t testing.TB, adjust ...func(*server.Config)) *Server {
	t.Helper()
	cfg := server.DefaultConfig()
	cfg.Listen, cfg.DataDir, cfg.AuthSecret, cfg.TrackerSecret = "127.0.0.1:0", t.TempDir(), Secret, Secret
	for _, change := range adjust {
		change(&cfg)
	}
	if cfg.DatabaseURL == "" {
		cfg.DatabaseURL = storetest.URL(t)
	}
	started, err := server.Start(t.Context(), cfg)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, started.Close()) })
	return &Server{Endpoint{Base: started.URL()}, started}
}
