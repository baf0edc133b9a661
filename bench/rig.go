package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/docket/docket/server/localpg"
	"github.com/docket/docket/store"
)

// rig is one PostgreSQL and the servers on it. Each is started when a scenario first needs it.
type rig struct {
	options
	machine, commit string
	scenario        string
	secret          string

	cluster *localpg.Cluster
	admin   *pgxpool.Pool
	major   int
	// builds are today's Docket, and the earlier one where it is wanted.
	builds []build
	// sites are the builds on the usual data.
	sites   []*site
	peer    []*process
	closers []func()
}

func (r *rig) path(names ...string) string { return filepath.Join(r.Cache, filepath.Join(names...)) }

func (r *rig) onClose(undo func()) { r.closers = append(r.closers, undo) }

// closeTo undoes all but the first n steps.
func (r *rig) closeTo(n int) {
	for _, undo := range slices.Backward(r.closers[n:]) {
		undo()
	}
	r.closers = r.closers[:n]
}

func (r *rig) close() { r.closeTo(0) }

func (r *rig) wants(peer string) bool { return slices.Contains(r.Peers, strings.ToLower(peer)) }

func (r *rig) open(ctx context.Context) error {
	r.secret = rand.Text() + rand.Text()
	if err := os.MkdirAll(r.Cache, 0o755); err != nil {
		return err
	}
	// Only a cluster that started with its log collector can record statements.
	if err := r.startCluster(ctx); err != nil {
		return err
	}
	var collecting bool
	var version string
	err := r.admin.QueryRow(ctx, `SELECT current_setting('logging_collector')::boolean, split_part(current_setting('server_version'), ' ', 1),
		current_setting('server_version_num')::integer / 10000`).Scan(&collecting, &version, &r.major)
	if err != nil {
		return err
	}
	if err := r.configure(ctx, "logging_collector = on", "log_destination = jsonlog", "log_filename = 'statements.log'", "log_statement = none"); err != nil {
		return err
	}
	if !collecting {
		r.close()
		return r.open(ctx)
	}
	r.describe(ctx, version)

	r.builds = []build{today}
	if r.Against == "" {
		return nil
	}
	earlier, err := r.buildOf(ctx, r.Against)
	r.builds = append(r.builds, earlier)
	return err
}

func (r *rig) startCluster(ctx context.Context) (err error) {
	cluster, err := localpg.Start(ctx, localpg.Config{Dir: r.path("postgres")})
	if err != nil {
		return err
	}
	r.cluster = cluster
	r.onClose(func() { _ = cluster.Close() })
	r.admin, err = r.connect(ctx, "postgres")
	return err
}

func (r *rig) configure(ctx context.Context, settings ...string) error {
	statements := store.Map(settings, func(s string) string { return "ALTER SYSTEM SET " + s })
	return execute(ctx, r.admin, append(statements, "SELECT pg_reload_conf(), pg_sleep(0.03)")...)
}

func execute(ctx context.Context, db *pgxpool.Pool, statements ...string) error {
	for _, statement := range statements {
		if _, err := db.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%.60s: %w", statement, err)
		}
	}
	return nil
}

func (r *rig) describe(ctx context.Context, postgres string) {
	fact := func(file, name string) string {
		text, _ := os.ReadFile(file) // The description can do without.
		return string(regexp.MustCompile(`(?s)^.*?`+name+`\s*:\s*([^\n]*).*`).ReplaceAll(text, []byte("$1")))
	}
	r.machine = fmt.Sprintf("%d cores (%.80s), %.20s of memory, %s/%s, PostgreSQL %s, %s", runtime.NumCPU(),
		fact("/proc/cpuinfo", "model name"), fact("/proc/meminfo", "MemTotal"), runtime.GOOS, runtime.GOARCH, postgres, runtime.Version())
	commit, _ := exec.CommandContext(ctx, "git", "describe", "--always", "--dirty").Output()
	r.commit = strings.TrimSpace(string(commit))
}

func (r *rig) url(database string) string {
	return strings.Replace(r.cluster.URL(), "@/postgres?", "@/"+database+"?", 1)
}

func (r *rig) socket() string {
	_, query, _ := strings.Cut(r.cluster.URL(), "?")
	values, _ := url.ParseQuery(query) // The cluster has encoded it.
	return values.Get("host")
}

func (r *rig) connect(ctx context.Context, database string) (*pgxpool.Pool, error) {
	pool, err := pgxpool.New(ctx, r.url(database))
	if err == nil {
		r.onClose(pool.Close)
	}
	return pool, err
}
