package main

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/storetest"
)

func TestATokenFromTheGeneratedSecretSignsIn(t *testing.T) {
	t.Parallel()
	dir, space := t.TempDir(), uuid.NewString()
	launch := func(args ...string) *servertest.Process {
		cmd := exec.Command(servertest.Binary(t), args...)
		// An empty variable counts as unset.
		cmd.Env = []string{"DOCKET_DATA_DIR=" + dir, "DOCKET_AUTH_SECRET=", "DOCKET_TRASH_RETENTION="}
		return servertest.LaunchCommand(t, cmd)
	}
	token := launch("token", "--tenant", "acme", "--subject", "u-1", "--name", "Demo User", "--space", strings.ToUpper(space)+"=member")
	require.Zero(t, token.Wait())
	server := launch("serve", "--database-url", storetest.URL(t)).Serving()

	seen := server.WithToken(t, strings.TrimSpace(token.Stdout())).Must(`{ viewer { subject name } spaces { id viewerRole } }`, nil)
	assert.JSONEq(t, `{"viewer": {"subject": "u-1", "name": "Demo User"}, "spaces": [{"id": "`+space+`", "viewerRole": "MEMBER"}]}`, seen.Raw)
	other := admin(t, server).Try(`{ viewer { name } }`, nil)
	assert.Equal(t, http.StatusUnauthorized, other.Status)
	assert.Equal(t, "UNAUTHENTICATED", other.Code())
}

func TestThePreviousSecretStillSignsIn(t *testing.T) {
	t.Parallel()
	server := serveOn(t, storetest.URL(t), "--auth-secret", strings.Repeat("new", 11), "--auth-previous-secrets", servertest.Secret)
	assert.Equal(t, "admin", admin(t, server).Must(`{ viewer { subject } }`, nil).Get("viewer.subject").String())
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	taken := strings.TrimPrefix(serveOn(t, url).Base, "http://")
	for why, args := range map[string][]string{
		"address already in use":    {"serve", "--listen", taken},
		"DOCKET_METRICS_LISTEN":     {"serve", "--metrics-listen", taken},
		"at least 32 bytes":         {"serve", "--auth-secret", "hunter2"},
		"nobody could sign in":      {"serve", "--auth-oidc-only"},
		"the OTLP endpoint must be": {"serve", "--otlp-endpoint", "collector"},
		"must not be negative":      {"serve", "--database-url", url, "--trash-retention=-1h"},
		"DOCKET_SHUTDOWN_TIMEOUT":   {"serve", "--shutdown-timeout=-1s"},
		"with no ? or #":            {"serve", "--database-url", url, "--public-url", "https://docket.example/?a"},
		"must look like postgres":   {"migrate", "--database-url", "mysql://u:hunter2@db/docket"},
		"no such file or directory": {"migrate", "--database-url", "postgres://u:hunter2@/docket?host=" + t.TempDir()},
		"viewer, member and admin":  {"token", "--tenant", "acme", "--subject", "u-1", "--space", "*=owner"},
		"only the OIDC issuer":      {"token", "--tenant", "acme", "--subject", "u-1", "--auth-oidc-only"},
	} {
		said := servertest.RunFailing(t, args...)
		assert.Contains(t, said, why)
		assert.NotContains(t, said, "hunter2")
	}
}
