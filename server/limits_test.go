package server_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestAStatementEndsWithItsRequest(t *testing.T) {
	for name, limit := range map[string]func(*server.Config){
		"the client goes away":    func(*server.Config) {},
		"the request times out":   func(cfg *server.Config) { cfg.RequestTimeout = 500 * time.Millisecond },
		"the statement times out": func(cfg *server.Config) { cfg.StatementTimeout = 500 * time.Millisecond },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			url := storetest.URL(t)
			client := servertest.Start(t, limit, func(cfg *server.Config) { cfg.DatabaseURL = url }).As(t, servertest.Admin("acme"))
			const query = `{ users { nodes { name } } }`
			client.Must(`{ __typename }`, nil)

			blocker, err := pgx.Connect(t.Context(), url)
			require.NoError(t, err)
			defer blocker.Close(t.Context())
			_, err = blocker.Exec(t.Context(), "BEGIN; LOCK docket.person")
			require.NoError(t, err)
			waiting := func() (found bool) {
				require.NoError(t, blocker.QueryRow(t.Context(), `SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted
					AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`).Scan(&found))
				return found
			}

			if name == "the client goes away" {
				ctx, leave := context.WithCancel(t.Context())
				go func() { _, _ = client.Post(ctx, query, nil) }()
				servertest.Eventually(t, "the statement waits", waiting)
				leave()
			} else {
				answer := client.Try(query, nil)
				assert.Equal(t, "UNAVAILABLE", answer.Code())
				assert.Equal(t, name == "the request times out", strings.Contains(answer.Raw, "500ms"))
			}
			servertest.Eventually(t, "the statement has ended", func() bool { return !waiting() })

			_, err = blocker.Exec(t.Context(), "ROLLBACK")
			require.NoError(t, err)
			client.Must(query, nil)
		})
	}
}

func TestSigningInAndSubscribingKeepTheRequestTimeout(t *testing.T) {
	url := storetest.URL(t)
	running := servertest.Start(t, func(cfg *server.Config) {
		cfg.DatabaseURL, cfg.RequestTimeout, cfg.StatementTimeout = url, 500*time.Millisecond, 0
	})
	known := running.As(t, servertest.Admin("acme"))
	servertest.Eventually(t, "the caller is signed in", func() bool { return known.Try(`{ __typename }`, nil).Code() == "" })
	blocker, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer blocker.Close(t.Context())
	_, err = blocker.Exec(t.Context(), "BEGIN; LOCK docket.person, docket.project")
	require.NoError(t, err)

	assert.Equal(t, "UNAVAILABLE", running.As(t, servertest.Admin("other")).Try(`{ __typename }`, nil).Code())
	known.Header.Set("Accept", "text/event-stream")
	_, err = known.Post(t.Context(), `subscription { projectChanges(projectId: "WEB") { cursor } }`, nil)
	assert.NoError(t, err, "the stream ends")
}

func TestTheRateLimitAndOriginsComeFromTheSettings(t *testing.T) {
	client := servertest.Start(t, func(cfg *server.Config) {
		cfg.RateLimit, cfg.CORSOrigins = 1, []string{" https://Portal.example:443/"}
	}).As(t, servertest.Admin("acme"))
	client.Header.Set("Origin", "https://portal.example")
	var answer servertest.Answer
	for i := 0; i < 20 && answer.Code() == ""; i++ {
		answer = client.Try(`{ __typename }`, nil)
	}
	assert.Equal(t, "RATE_LIMITED", answer.Code())
	assert.Equal(t, http.StatusTooManyRequests, answer.Status)
	assert.Equal(t, "1", answer.Header.Get("Retry-After"))
	assert.Equal(t, "https://portal.example", answer.Header.Get("Access-Control-Allow-Origin"))
}
