//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/server"
	"github.com/docket/docket/server/broker/brokertest"
	"github.com/docket/docket/server/broker/localmq"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type vars = servertest.Vars

func TestSearchThroughTheExampleService(t *testing.T) {
	mq, url := brokertest.Start(t), storetest.URL(t)
	binary := filepath.Join(t.TempDir(), "search-service")
	output, err := exec.CommandContext(t.Context(), "go", "build", "-C", "../search-service", "-ldflags=-w", "-o", binary, ".").CombinedOutput()
	require.NoError(t, err, "%s", output)
	ports, err := localmq.FreePorts(1)
	require.NoError(t, err)
	address := fmt.Sprint("127.0.0.1:", ports[0])
	startService := func(index string) (kill func()) {
		cmd := exec.CommandContext(t.Context(), binary)
		cmd.Env, cmd.Stderr = append(os.Environ(), serviceEnv(mq.URL, address, "token", index)...), t.Output()
		require.NoError(t, cmd.Start())
		kill = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
		t.Cleanup(kill)
		return kill
	}

	client := servertest.Start(t, func(c *server.Config) {
		c.DatabaseURL, c.AMQPURL, c.SearchURL, c.SearchToken = url, mq.URL, "http://"+address, "token"
	}).As(t, servertest.Admin("acme"))
	do := func(mutation string, input vars) {
		t.Helper()
		client.Must(graphtest.Mutation(mutation, "__typename"), vars{"input": input})
	}
	finds := func(source, query string, keys ...string) {
		t.Helper()
		servertest.Eventually(t, fmt.Sprintf("%s to find %v for %q", source, keys, query), func() bool {
			found := client.Must(`query($q: String!) { searchIssues(query: $q) { source nodes { key } } }`, vars{"q": query}).Get("searchIssues")
			return found.Get("source").Str == source && slices.Equal(keys, graphtest.Strings(found.Get("nodes.#.key")))
		})
	}
	const service, database = "SEARCH_SERVICE", "DATABASE"

	// All this is written before the service has ever run.
	space, comment := store.NewID(), store.NewID()
	for _, key := range []string{"WEB", "APP"} {
		do("createProject", vars{"spaceId": space, "key": key, "name": key})
	}
	do("createIssue", vars{"projectId": "WEB", "title": "The printer jams"})
	do("createComment", vars{"id": comment, "issueId": "WEB-1", "body": "Replace the rollers."})
	do("createComment", vars{"issueId": "WEB-1", "body": "The toner is fine."})
	finds(database, "printer", "WEB-1")

	index := filepath.Join(t.TempDir(), "index")
	kill := startService(index)
	finds(service, "printers", "WEB-1")
	finds(service, "roller", "WEB-1")
	do("deleteComment", vars{"id": comment})
	finds(service, "roller")
	do("deleteIssue", vars{"id": "WEB-1"})
	finds(service, "printer")
	do("restoreIssue", vars{"id": "WEB-1"})
	do("transferIssue", vars{"id": "WEB-1", "projectId": "APP"})
	finds(service, "app-1", "APP-1")
	finds(service, "toner", "APP-1")

	kill()
	do("createIssue", vars{"projectId": "WEB", "title": "The scanner hums"})
	finds(database, "scanner", "WEB-2")
	kill = startService(index)
	finds(service, "scanner", "WEB-2")
	finds(service, "toner", "APP-1")

	kill()
	startService(filepath.Join(t.TempDir(), "empty"))
	finds(service, "toner")
	assert.Contains(t, servertest.Run(t, "reindex", "--database-url", url, "--amqp-url", mq.URL), "Published 2 issues")
	finds(service, "toner", "APP-1")
	assert.Contains(t, servertest.RunFailing(t, "reindex", "--database-url", url), "DOCKET_AMQP_URL")
	assert.Contains(t, servertest.RunFailing(t, "reindex", "--database-url", url, "--amqp-url", mq.URL, "--tenant", "acne"), "no issues")
}
