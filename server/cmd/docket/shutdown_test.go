package main

import (
	"context"
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/storetest"
)

// heldWrite starts a write that waits in the database until db ends its transaction.
func heldWrite(ctx context.Context, api *servertest.Client, db session) <-chan servertest.Answer {
	db.exec("BEGIN; SELECT FROM docket.project_head FOR UPDATE")
	answered := make(chan servertest.Answer, 1)
	go func() {
		answer, _ := api.Post(ctx, createIssue, nil) // With no answer, its status is 0.
		answered <- answer
	}()
	db.awaitBlocked()
	return answered
}

func awaitStatus(t *testing.T, server *servertest.Process, path string, want int) {
	t.Helper()
	servertest.Eventually(t, path+" to answer "+http.StatusText(want), func() bool {
		status, _ := server.Get(t, path)
		return status == want
	})
}

func TestSIGTERMDrainsRequests(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	server, db := serveOn(t, url), connect(t, url)
	api := admin(t, server)
	fill(api, 1)
	answered := heldWrite(t.Context(), api, db)

	server.Signal(syscall.SIGTERM)
	awaitStatus(t, server, "/healthz", 0)
	db.exec("ROLLBACK")
	assert.Equal(t, "WEB-2", (<-answered).Get("data.made.issue.key").String())
	require.Zero(t, server.Wait())
	requireNoErrorsLogged(t, server)
}

func TestShutdownCutsWhatOutlastsItsTimeout(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	server, db := serveOn(t, url, "--shutdown-timeout", "50ms"), connect(t, url)
	api := admin(t, server)
	fill(api, 1)
	answered := heldWrite(t.Context(), api, db)
	server.Stop()
	assert.False(t, (<-answered).Get("data.made.issue").IsObject())
	db.exec("ROLLBACK")
	assert.Len(t, requireConsistent(t, admin(t, serveOn(t, url))), 1)
}

func TestShutdownCutsARequestThatIsStillSigningIn(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	server, db := serveOn(t, url, "--shutdown-timeout", "50ms", "--request-timeout", "0", "--statement-timeout", "0"), connect(t, url)
	db.exec("BEGIN; LOCK docket.person IN SHARE MODE")
	api := admin(t, server)
	go func() { _, _ = api.Post(t.Context(), `{ __typename }`, nil) }()
	db.awaitBlocked()
	server.Stop()
}

func TestDuringTheShutdownDelayOnlyReadinessFails(t *testing.T) {
	t.Parallel()
	server := serveOn(t, storetest.URL(t), "--shutdown-delay", "1h")
	awaitStatus(t, server, "/readyz", http.StatusOK)
	server.Signal(syscall.SIGTERM)
	awaitStatus(t, server, "/readyz", http.StatusServiceUnavailable)
	admin(t, server).Must(`{ viewer { name } }`, nil)

	server.Signal(syscall.SIGTERM)
	assert.Equal(t, -1, server.Wait(), "a second signal ends it at once")
}
