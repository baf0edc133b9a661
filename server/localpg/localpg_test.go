package localpg

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// With this variable the test binary is a server that a test can kill.
const holdVariable = "LOCALPG_TEST_HOLD"

func TestMain(m *testing.M) {
	if dir := os.Getenv(holdVariable); dir != "" {
		cluster, err := Start(context.Background(), config(dir))
		if err != nil {
			panic(err)
		}
		fmt.Println(cluster.URL())
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	m.Run()
}

func config(dir string) Config {
	return Config{Dir: dir, Bin: os.Getenv("DOCKET_POSTGRES_BIN"), Throwaway: true}
}

func query(ctx context.Context, url, sql string) (string, error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, sql).ReadAll()
	if err != nil {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func ask(t *testing.T, url, sql string) string {
	t.Helper()
	answer, err := query(t.Context(), url, sql)
	require.NoError(t, err)
	return answer
}

func hold(t *testing.T, dir string) (server *exec.Cmd, url string) {
	t.Helper()
	server = exec.CommandContext(t.Context(), os.Args[0])
	server.Env, server.Stderr = append(os.Environ(), holdVariable+"="+dir), os.Stderr
	_, err := server.StdinPipe()
	require.NoError(t, err)
	out, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	url, err = bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	return server, strings.TrimSpace(url)
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, poll)
}

// t.TempDir is private, so under root these folders are also out of the database user's reach.
func TestOneOwnerAndItsGuests(t *testing.T) {
	t.Parallel()
	cfg := config(filepath.Join(t.TempDir(), "a, 'b' é", strings.Repeat("long", 40)))
	server, err := Start(t.Context(), cfg)
	require.NoError(t, err)
	assert.Equal(t, "t", ask(t, server.URL(), "SELECT 'É' ILIKE 'é'"))
	assert.Empty(t, ask(t, server.URL(), "CREATE TABLE kept AS SELECT 7; SHOW listen_addresses"))

	_, err = Start(t.Context(), cfg)
	require.ErrorIs(t, err, ErrInUse)

	guest, err := Attach(t.Context(), cfg)
	require.NoError(t, err)
	assert.Equal(t, "7", ask(t, guest.URL(), "TABLE kept"))
	require.NoError(t, guest.Close())
	assert.Equal(t, "7", ask(t, server.URL(), "TABLE kept"), "a guest does not stop the server's database")
	require.NoError(t, server.Close())
	assert.NoDirExists(t, server.socket)

	first, err := Attach(t.Context(), cfg)
	require.NoError(t, err)
	second, err := Attach(t.Context(), cfg)
	require.NoError(t, err)
	closed := make(chan error)
	go func() { closed <- first.Close() }()
	assert.Equal(t, "7", ask(t, second.URL(), "SELECT pg_sleep(0.2); TABLE kept"), "a command waits for its guests")
	require.NoError(t, second.Close())
	require.NoError(t, <-closed)
}

func TestSurvivesKills(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	pidFile := filepath.Join(dir, "data", "postmaster.pid")
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "data.new", "left by a killed initdb"), 0o700))

	server, url := hold(t, dir)
	ask(t, url, "CREATE TABLE kept AS SELECT 7; TABLE kept")
	require.NoError(t, server.Process.Kill())
	require.Error(t, server.Wait())
	if runtime.GOOS == "linux" {
		eventually(t, func() bool { return firstNumber(pidFile) == 0 })
	}

	// Killed again, with no pause for the orphan to end.
	server, _ = hold(t, dir)
	require.NoError(t, server.Process.Kill())
	require.Error(t, server.Wait())
	cluster, err := Start(t.Context(), config(dir))
	require.NoError(t, err)
	assert.Equal(t, "7", ask(t, cluster.URL(), "TABLE kept"))

	killed := firstNumber(pidFile)
	require.Positive(t, killed)
	require.NoError(t, syscall.Kill(killed, syscall.SIGKILL))
	eventually(t, func() bool {
		answer, _ := query(t.Context(), cluster.URL(), "TABLE kept")
		return answer == "7" && firstNumber(pidFile) != killed
	})
	require.NoError(t, cluster.Close())

	// A broken cluster is reported in PostgreSQL's words, and left as it is.
	require.NoError(t, os.WriteFile(filepath.Join(dir, "data", "postgresql.auto.conf"), []byte("no_such_setting = 1\n"), 0o600))
	_, err = Start(t.Context(), config(dir))
	require.ErrorContains(t, err, "no_such_setting")
	assert.FileExists(t, filepath.Join(dir, "data", "PG_VERSION"))
}

func TestRefusesProgramsThatDoNotFitTheCluster(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	_, err := Start(t.Context(), Config{Dir: dir, Bin: t.TempDir()})
	require.ErrorContains(t, err, "PostgreSQL 15 or later")

	require.NoError(t, os.Mkdir(filepath.Join(dir, "data"), 0o700))
	_, err = Start(t.Context(), config(dir))
	require.ErrorContains(t, err, "is not a PostgreSQL cluster")

	version := filepath.Join(dir, "data", "PG_VERSION")
	require.NoError(t, os.WriteFile(version, []byte("99\n"), 0o600))
	_, err = Start(t.Context(), config(dir))
	require.ErrorContains(t, err, "PostgreSQL 99")
	assert.FileExists(t, version)
}
