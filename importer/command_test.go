package importer_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/storetest"
)

func TestTheCommandsWorkBesideAServer(t *testing.T) {
	t.Parallel()
	url, dir := storetest.URL(t), t.TempDir()
	client := servertest.Start(t, func(cfg *server.Config) { cfg.DatabaseURL = url }).As(t, servertest.Admin("acme"))
	const board = `{ project(id: "WEB") { boards { columns { name issues { totalCount nodes { key createdAt } } } } } }`
	require.Empty(t, client.Must(board, nil).Get("project").String(), "the server now has the tenant in its cache")

	file := filepath.Join(dir, "jira.csv")
	require.NoError(t, os.WriteFile(file, []byte("Summary;Issue key;Status;Created\nOne;SHOP-4;Open;03/04/2025 12:00\n"), 0o600))
	where := []string{"--database-url", url, "--tenant", "acme", "--project", "WEB"}
	command := append([]string{"import", file, "--space", store.NewID().String(), "--time-zone", "Europe/Berlin"}, where...)
	assert.Contains(t, servertest.RunFailing(t, command...), `row 2, column "Created": "03/04/2025 12:00" could be`)
	assert.Contains(t, servertest.Run(t, append(command, "--date-order", "dmy")...), "Imported a Jira export into WEB.")

	assert.JSONEq(t, `[
		{"name": "Open", "issues": {"totalCount": 1, "nodes": [{"key": "WEB-4", "createdAt": "2025-04-03T10:00:00Z"}]}},
		{"name": "In Progress", "issues": {"totalCount": 0, "nodes": []}},
		{"name": "Done", "issues": {"totalCount": 0, "nodes": []}}
	]`, client.Must(board, nil).Get("project.boards.0.columns").Raw)
	assert.Contains(t, servertest.Run(t, append([]string{"export"}, where...)...), "\nWEB-4,One,Task,Open,TODO,")
}
