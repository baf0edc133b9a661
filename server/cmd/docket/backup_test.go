package main

import (
	"errors"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/storetest"
)

const everything = `{ project(id: "WEB") {
	id name workflow { id name } boards { id columns { id name issues { totalCount nodes { key } } } }
	issues(filter: {text: "CAFÉ"}) { totalCount edges { cursor node {
		id key title description rank version createdAt status { name } reporter { name } activity { nodes { id kind createdAt } }
	} } }
	deletedIssues { nodes { key deletedAt } }
} }`

func TestARestoredServerAnswersTheSame(t *testing.T) {
	t.Parallel()
	dir, file := t.TempDir(), filepath.Join(t.TempDir(), "docket.dump")
	embedded := servertest.Spawn(t, "--data-dir", dir)
	api := admin(t, embedded)
	fill(api, 12)
	trash(api, 12)
	want := api.Must(everything, nil)
	require.EqualValues(t, 11, want.Get("project.issues.totalCount").Int())

	servertest.Run(t, "backup", "--data-dir", dir, file)
	info, err := os.Stat(file)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())
	trash(api, 1)
	assert.Contains(t, servertest.RunFailing(t, "restore", "--data-dir", dir, "--replace", file), "stop it first")
	embedded.Stop()

	// Into another database, under another login, where the extension is already in a schema of its own.
	external := storetest.EmptyURL(t)
	owner, err := pgx.Connect(t.Context(), external)
	require.NoError(t, err)
	_, err = owner.Exec(t.Context(), "CREATE SCHEMA extensions; CREATE EXTENSION pg_trgm SCHEMA extensions")
	require.NoError(t, errors.Join(err, owner.Close(t.Context())))
	servertest.Run(t, "restore", "--database-url", external, file)
	restored := serveOn(t, external)
	api = admin(t, restored)
	assert.JSONEq(t, want.Raw, api.Must(everything, nil).Raw)
	assert.Equal(t, "null", restored.As(t, servertest.Admin("globex")).Must(everything, nil).Get("project").Raw)

	// And back over the embedded one, through a pipe.
	address, err := url.Parse(external)
	require.NoError(t, err)
	address.RawQuery = strings.TrimPrefix(address.RawQuery+"&pool_max_conns=8", "&")
	restore := exec.Command(servertest.Binary(t), "restore", "--data-dir", dir, "--replace", "-")
	restore.Stdin = strings.NewReader(servertest.Run(t, "backup", "--database-url", address.String(), "-"))
	require.Zero(t, servertest.LaunchCommand(t, restore).Wait())
	api = admin(t, servertest.Spawn(t, "--data-dir", dir))
	assert.JSONEq(t, want.Raw, api.Must(everything, nil).Raw)
	assert.Equal(t, "WEB-13", api.Must(createIssue, vars{"id": nil}).Get("made.issue.key").String())
}

func TestAFailedBackupOrRestoreLosesNothing(t *testing.T) {
	t.Parallel()
	database, dir := storetest.URL(t), t.TempDir()
	file, damaged := filepath.Join(dir, "docket.dump"), filepath.Join(dir, "damaged.dump")
	server := serveOn(t, database)
	fill(admin(t, server), 3)
	servertest.Run(t, "backup", "--database-url", database, file)
	// In a pipe the data comes last. A file from pg_dump 18 ends with a copy of its table of contents, which no restore needs.
	piped := servertest.Run(t, "backup", "--database-url", database, "-")
	trash(admin(t, server), 1)
	server.Stop()
	whole, err := os.ReadFile(file)
	require.NoError(t, err)

	assert.Contains(t, servertest.RunFailing(t, "backup", "--database-url", storetest.EmptyURL(t), file), "holds no Docket data")
	kept, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, whole, kept)
	assert.Contains(t, servertest.RunFailing(t, "backup", "--database-url", database, dir), "not a plain file")

	assert.Contains(t, servertest.RunFailing(t, "restore", "--database-url", database, file), "--replace")
	for _, content := range [][]byte{[]byte(piped[:len(piped)-200]), []byte("Key,Summary\n"), nil} {
		require.NoError(t, os.WriteFile(damaged, content, 0o600))
		assert.Contains(t, servertest.RunFailing(t, "restore", "--database-url", database, "--replace", damaged), "not restored: pg_restore")
	}
	assert.Equal(t, []string{"WEB-2", "WEB-3"}, texts(requireConsistent(t, admin(t, serveOn(t, database))), "key"))
}
