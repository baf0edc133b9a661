package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/storetest"
)

func startOnce(t *testing.T, url, folder, authSecret, trackerSecret string) error {
	cfg := server.DefaultConfig()
	cfg.Listen, cfg.DatabaseURL, cfg.DataDir, cfg.AuthSecret, cfg.TrackerSecret = "127.0.0.1:0", url, folder, authSecret, trackerSecret
	started, err := server.Start(t.Context(), cfg)
	if err != nil {
		return err
	}
	return started.Close()
}

func TestAServerThatWouldGenerateOtherSecretsIsRefused(t *testing.T) {
	url, first, second := storetest.URL(t), t.TempDir(), t.TempDir()
	secretOf := func(name string) string {
		text, err := os.ReadFile(filepath.Join(first, name))
		require.NoError(t, err)
		return strings.TrimSpace(string(text))
	}
	require.NoError(t, startOnce(t, url, first, "", ""))
	require.NoError(t, startOnce(t, url, first, "", ""), "the same folder again")

	err := startOnce(t, url, second, "", "")
	require.ErrorContains(t, err, "set DOCKET_AUTH_SECRET on every server")
	require.ErrorContains(t, err, "set DOCKET_TRACKER_SECRET on every server")
	err = startOnce(t, url, second, secretOf("auth-secret"), "")
	require.ErrorContains(t, err, "DOCKET_TRACKER_SECRET")
	assert.NotContains(t, err.Error(), "DOCKET_AUTH_SECRET")

	require.NoError(t, startOnce(t, url, second, secretOf("auth-secret"), secretOf("tracker-secret")))
	require.NoError(t, startOnce(t, url, first, "", ""), "beside one that was given its secrets")
	require.NoError(t, startOnce(t, url, second, servertest.Secret, servertest.Secret), "a rotation")
	require.ErrorContains(t, startOnce(t, url, first, "", ""), "is not set")
}

func TestCredentialsOlderThanAnyFingerprintNeedTheirFolder(t *testing.T) {
	url, folder := storetest.URL(t), t.TempDir()
	saver := servertest.Start(t, func(cfg *server.Config) { cfg.DatabaseURL, cfg.DataDir, cfg.TrackerSecret = url, folder, "" })
	saver.As(t, servertest.Admin("acme")).Must(`mutation {
		setTrackerCredentials(input: {tracker: GITEA, baseUrl: "https://git.example", token: "token"}) { tracker } }`, nil)
	require.NoError(t, saver.Close())
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), "DELETE FROM docket.secret_fingerprint")
	require.NoError(t, err)

	empty := t.TempDir()
	for range 2 {
		require.ErrorContains(t, startOnce(t, url, empty, "", ""), "set DOCKET_TRACKER_SECRET")
	}
	require.NoError(t, startOnce(t, url, folder, "", ""))
}
