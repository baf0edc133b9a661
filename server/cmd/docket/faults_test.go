package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/storetest"
)

const (
	askForRebalance = "UPDATE docket.project_head SET rebalance_due = true"
	rebalanced      = "bool_and(rank_epoch > 0 AND rank_floor IS NULL AND NOT rebalance_due) FROM docket.project_head"
	ageTheTrash     = "UPDATE docket.stored_issue SET deleted_at = deleted_at - interval '1 year' WHERE deleted_at IS NOT NULL"
	purged          = "NOT EXISTS (SELECT FROM docket.stored_issue WHERE deleted_at IS NOT NULL)"
)

func trash(api *servertest.Client, numbers ...int) {
	for _, number := range numbers {
		api.Must(`mutation ($id: ID!) { deleteIssue(input: {id: $id}) { __typename } }`, vars{"id": "WEB-" + strconv.Itoa(number)})
	}
}

func TestTheEmbeddedDatabaseOutlivesKillsOfTheServerAndOfItself(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := servertest.Spawn(t, "--data-dir", dir)
	writes := newLoad(fill(admin(t, server), 1))
	for range 2 {
		stop := writes.start(t, server)
		writes.awaitWrites(t, 40)
		server.Kill()
		stop()
		server = servertest.Spawn(t, "--data-dir", dir)
	}

	stop := writes.start(t, server)
	writes.awaitWrites(t, 20)
	unanswered := writes.failed(noAnswer)
	pidFile, err := os.ReadFile(filepath.Join(dir, "postgres", "data", "postmaster.pid"))
	require.NoError(t, err)
	postmaster, err := strconv.Atoi(strings.Fields(string(pidFile))[0])
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(postmaster, syscall.SIGQUIT)) // Every process ends at once, with no checkpoint.
	servertest.Eventually(t, "UNAVAILABLE", func() bool { return writes.failed("UNAVAILABLE") > 0 })
	awaitStatus(t, server, "/readyz", http.StatusServiceUnavailable)
	status, _ := server.Get(t, "/healthz")
	assert.Equal(t, http.StatusOK, status)

	writes.awaitWrites(t, 40)
	stop()
	assert.Equal(t, unanswered, writes.failed(noAnswer), "the server answers while its database is away")
	writes.check(t, admin(t, server), 1, noAnswer, "UNAVAILABLE")
	server.Stop()
}

func TestCutConnectionsAreUnavailableAndThenRecover(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	server, db := serveOn(t, url), connect(t, url)
	writes := newLoad(fill(admin(t, server), 1))
	stop := writes.start(t, server)
	for range 5 {
		writes.awaitWrites(t, 30)
		db.exec(`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'docket'`)
	}
	writes.awaitWrites(t, 60)
	stop()
	assert.Positive(t, writes.failed("UNAVAILABLE"))
	writes.check(t, admin(t, server), 1, "UNAVAILABLE")
}

func TestAKilledRebalanceResumes(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	server, db := serveOn(t, url), connect(t, url)
	fill(admin(t, server), 700)
	before := allIssues(admin(t, server))
	server.Stop()

	// Batches go from the last issue to the first, so the first batch commits and the second waits.
	db.exec(askForRebalance)
	db.exec("BEGIN; SELECT FROM docket.stored_issue WHERE number = 1 FOR UPDATE")
	server = serveOn(t, url)
	db.awaitBlocked()
	halfway := requireConsistent(t, admin(t, server))
	require.Equal(t, texts(before, "key"), texts(halfway, "key"))
	require.Equal(t, before[0].Get("rank").String(), halfway[0].Get("rank").String())
	require.NotEqual(t, before[699].Get("rank").String(), halfway[699].Get("rank").String())
	server.Kill()
	db.exec("ROLLBACK")

	server = serveOn(t, url)
	db.await(rebalanced)
	after := requireConsistent(t, admin(t, server))
	assert.Equal(t, texts(before, "key"), texts(after, "key"))
	assert.NotEqual(t, before[0].Get("rank").String(), after[0].Get("rank").String())
}

func TestAKilledPurgeResumes(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	server, db := serveOn(t, url), connect(t, url)
	fill(admin(t, server), 6)
	trash(admin(t, server), 2, 4, 6)
	server.Stop()

	// The purge has deleted issues, and waits to delete their history.
	db.exec(ageTheTrash)
	db.exec("BEGIN; SELECT FROM docket.activity FOR UPDATE")
	server = serveOn(t, url)
	db.awaitBlocked()
	server.Kill()
	db.exec("ROLLBACK")

	api := admin(t, serveOn(t, url))
	db.await(purged)
	api.Must(`mutation { createIssue(input: {projectId: "WEB", title: "After the purge"}) { __typename } }`, nil)
	assert.Equal(t, []string{"WEB-1", "WEB-3", "WEB-5", "WEB-7"}, texts(requireConsistent(t, api), "key"))
}

func TestAKilledMigrationResumes(t *testing.T) {
	t.Parallel()
	url := storetest.EmptyURL(t)
	db := connect(t, url)
	// An uncommitted table of the same name holds up a migration in the middle of its script.
	db.exec("CREATE SCHEMA docket")
	db.exec("BEGIN; CREATE TABLE docket.issue_label ()")
	server := servertest.Launch(t, "serve", "--database-url", url)
	db.awaitBlocked()
	server.Kill()
	db.exec("ROLLBACK")
	require.True(t, db.holds("to_regclass('docket.project') IS NOT NULL AND to_regclass('docket.stored_issue') IS NULL"))

	api := admin(t, serveOn(t, url))
	fill(api, 3)
	assert.Len(t, requireConsistent(t, api), 3)
}

func TestTwoServersMigrateTogetherAndShareTheJobs(t *testing.T) {
	t.Parallel()
	url := storetest.EmptyURL(t)
	db := connect(t, url)
	// Both wait at the first step, so that they really race.
	db.exec("BEGIN; CREATE SCHEMA docket")
	first, second := servertest.Launch(t, "serve", "--database-url", url), servertest.Launch(t, "serve", "--database-url", url)
	db.await("count(*) = 2 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
	db.exec("ROLLBACK")

	writes := newLoad(fill(admin(t, first.Serving()), 600))
	trash(admin(t, second.Serving()), 2, 3, 4)
	db.exec(ageTheTrash)
	stop := writes.start(t, first, second)
	writes.awaitWrites(t, 30)
	db.exec(askForRebalance)
	db.await(rebalanced)
	stop()

	// Whichever is left does all the jobs. A new one purges at its start.
	first.Stop()
	third := serveOn(t, url)
	db.await(purged)
	third.Stop()
	db.exec(askForRebalance)
	db.await(rebalanced)
	writes.check(t, admin(t, second), 597)
	for _, server := range []*servertest.Process{first, second, third} {
		requireNoErrorsLogged(t, server)
	}
}

func TestAnOlderBinaryRefusesItsDatabase(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	connect(t, url).exec("INSERT INTO docket.migration (name, group_id) VALUES ('9999', 2)")
	for _, command := range []string{"serve", "migrate"} {
		assert.Contains(t, servertest.RunFailing(t, command, "--database-url", url), "older than its database")
	}
}
