package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/docket/docket/server"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/storetest"
)

func TestAClosedServerLeavesNoGoroutine(t *testing.T) {
	url := storetest.URL(t)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())

	running := servertest.Start(t, func(cfg *server.Config) { cfg.DatabaseURL = url })
	running.As(t, servertest.Admin("acme")).Must(`{ viewer { name } }`, nil)
	status, page := running.Get(t, "/")
	assert.Equal(t, http.StatusOK, status)
	assert.Contains(t, page, "graphiql")
	require.NoError(t, running.Close())

	// Nor does one whose start fails at a late step.
	cfg := server.DefaultConfig()
	cfg.Listen, cfg.DataDir, cfg.DatabaseURL, cfg.TrashRetention = "127.0.0.1:0", t.TempDir(), url, -1
	cfg.AuthSecret, cfg.TrackerSecret = servertest.Secret, servertest.Secret
	_, err := server.Start(t.Context(), cfg)
	require.ErrorContains(t, err, "must not be negative")
}
