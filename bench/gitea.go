package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"github.com/docket/docket/bench/load"
)

// Gitea calls no other host, logs no requests, and keeps its connections. Its search index is the database, as Docket's is.
const giteaSettings = `RUN_USER = %s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %s
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = postgres
HOST = %s
NAME = gitea
USER = docket
MAX_IDLE_CONNS = 32
MAX_OPEN_CONNS = 32
CONN_MAX_LIFETIME = 0
[security]
INSTALL_LOCK = true
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`

// withGitea adds Gitea to the contenders, where it is wanted.
func (r *rig) withGitea(ctx context.Context, contenders []contender) ([]contender, error) {
	if !r.wants(gitea) {
		return contenders, nil
	}
	edits, err := r.startGitea(ctx)
	return append(contenders, edits), err
}

// startGitea returns edits of random titles in a repository as large as the big project, on Docket's PostgreSQL.
func (r *rig) startGitea(ctx context.Context) (c contender, err error) {
	address := freeAddress()
	command, err := r.giteaCommand(ctx, address)
	if err != nil {
		return c, err
	}
	if err := execute(ctx, r.admin, "DROP DATABASE IF EXISTS gitea", "CREATE DATABASE gitea"); err != nil {
		return c, err
	}
	if _, err := output(command("migrate")); err != nil {
		return c, err
	}
	said, err := output(command("admin", "user", "create", "--username", "bench", "--email", "bench@example.com",
		"--random-password", "--must-change-password=false", "--access-token"))
	if err != nil {
		return c, err
	}
	server, err := r.start(ctx, "gitea", command("web"), address, "/api/healthz")
	if err != nil {
		return c, err
	}
	api := load.Endpoint{Address: address, Token: regexp.MustCompile(`\b[0-9a-f]{40}\b`).FindString(said)}
	const issues = "/api/v1/repos/bench/big/issues"
	for _, request := range []load.Request{
		{Path: "/api/v1/user/repos", Body: []byte(`{"name":"big","private":true}`)},
		{Path: issues, Body: []byte(`{"title":"Export fails","body":"The export returns an empty file."}`)},
	} {
		if _, err := api.Do(ctx, request); err != nil {
			return c, err
		}
	}
	db, err := r.connect(ctx, "gitea")
	if err != nil {
		return c, err
	}
	c = contender{name: gitea, servers: []*process{server}, Load: load.Load{Endpoints: []load.Endpoint{api}, Clients: r.Clients}}
	c.Next = func(buffer []byte) load.Request {
		return load.Request{Method: http.MethodPatch, Path: fmt.Sprint(issues, "/", 1+rand.IntN(big.size)),
			Body: fmt.Appendf(buffer, `{"title":"Export fails, take %d"}`, rand.Int())}
	}
	// Gitea queues notifications. That work is not timed, and must not fall into another side's round.
	edits := c.Load
	c.round = func(ctx context.Context, d time.Duration) (load.Sample, error) {
		sample, err := edits.For(ctx, d)
		return sample, errors.Join(err, until(ctx, time.Minute, func() (quiet bool, err error) {
			return quiet, r.admin.QueryRow(ctx, `SELECT max(state_change) < now() - interval '2.5 s' FROM pg_stat_activity
				WHERE datname = 'gitea' AND backend_type = 'client backend'`).Scan(&quiet)
		}))
	}
	return c, execute(ctx, db, fmt.Sprintf(`INSERT INTO issue SELECT copy.* FROM issue first, generate_series(2, %d) AS n,
		jsonb_populate_record(first, jsonb_build_object('id', n, 'index', n)) AS copy`, big.size), "VACUUM ANALYZE issue")
}

// giteaCommand prepares an empty folder for Gitea, and returns a maker of its commands.
func (r *rig) giteaCommand(ctx context.Context, address string) (func(args ...string) *exec.Cmd, error) {
	program, err := r.tool(ctx, "gitea", "gitea=1.25")
	if err != nil {
		return nil, err
	}
	// Gitea does not run as root, so it runs as PostgreSQL does: as the owner of the socket's folder.
	folder, err := os.Open(r.socket())
	if err != nil {
		return nil, err
	}
	r.onClose(func() { _ = folder.Close() })
	info, err := folder.Stat()
	if err != nil {
		return nil, err
	}
	owner := info.Sys().(*syscall.Stat_t)
	account, err := user.LookupId(strconv.Itoa(int(owner.Uid)))
	if err != nil {
		return nil, err
	}
	socket, attributes := r.socket(), &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		// That user cannot walk down to the folder, and is handed it open.
		socket, attributes.Credential = "/proc/self/fd/3", &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}
	}
	dir := r.path("gitea-data")
	settings := filepath.Join(dir, "app.ini")
	_, port, _ := net.SplitHostPort(address)
	err = errors.Join(os.RemoveAll(dir), os.Mkdir(dir, 0o700), os.WriteFile(settings, fmt.Appendf(nil, giteaSettings, account.Username, port, socket), 0o600),
		os.Chown(dir, int(owner.Uid), -1), os.Chown(settings, int(owner.Uid), -1))
	return func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"--work-path", dir, "--config", settings}, args...)...)
		cmd.Dir, cmd.SysProcAttr, cmd.ExtraFiles = dir, attributes, []*os.File{folder}
		cmd.Env = append(os.Environ(), "HOME="+dir, "USER="+account.Username)
		return cmd
	}, err
}
