package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/server/auth"
	"github.com/docket/docket/server/localpg"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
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
	// site is the data that most scenarios use, and Docket on it.
	*site
	peer    []*process
	closers []func()
}

// site is a database with a Docket.
type site struct {
	database string
	owner    *pgxpool.Pool
	db       *store.DB
	docket   *process
	profiles string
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

	if !r.Reuse {
		if err := r.copyOfSeed(ctx, "run"); err != nil {
			return err
		}
	}
	r.site, err = r.serve(ctx, "docket", "run")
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

// serve starts the built Docket on a database, with its default settings but for a rate limit that one caller cannot reach.
func (r *rig) serve(ctx context.Context, name, database string, flags ...string) (s *site, err error) {
	s = &site{database: database, profiles: freeAddress()}
	address := freeAddress()
	cmd := exec.Command("bin/docket", append([]string{"serve", "--listen", address, "--profile-listen", s.profiles,
		"--rate-limit", "1000000", "--data-dir", r.path("docket"), "--database-url", r.url(database)}, flags...)...)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "DOCKET_") }), "DOCKET_AUTH_SECRET="+r.secret)
	if s.docket, err = r.start(ctx, name, cmd, address, "/readyz"); err != nil {
		return nil, err
	}
	if s.owner, err = r.connect(ctx, database); err != nil {
		return nil, err
	}
	if s.db, err = store.Open(ctx, r.url(database)); err != nil {
		return nil, err
	}
	r.onClose(s.db.Close)
	return s, nil
}

// as answers a server as one of a tenant's users calls it. A member has a grant on one space, as most callers do.
func (r *rig) as(p *process, tenant string, role access.Role) load.Endpoint {
	actor := &access.Actor{Tenant: tenant, Subject: "bench", Name: "Benchmark", Spaces: access.Grants{spaceOf(tenant).String(): role}}
	if role == access.Admin {
		actor.Spaces, actor.Workspaces = access.Grants{access.Every: role}, access.Grants{access.Every: role}
	}
	token, err := auth.Mint(r.secret, actor, time.Now().Add(24*time.Hour))
	if err != nil {
		panic(err) // The secret is long enough.
	}
	return load.Endpoint{Address: p.address, Token: token}
}

// sessionOptions answers PGOPTIONS for a session that is set up as Docket's are.
func (r *rig) sessionOptions(ctx context.Context) (string, error) {
	return store.AcrossTenants(ctx, r.db, func(tx *store.Tx) (string, error) {
		return store.Value[string](ctx, tx, store.SQL(`SELECT string_agg('-c ' || name || '=' || setting, ' ')
			FROM pg_settings WHERE source = 'session' AND NOT starts_with(name, 'transaction_')`))
	})
}

func (r *rig) hold(ctx context.Context) {
	session, err := r.sessionOptions(ctx)
	if err != nil {
		log.Print(err)
	}
	api := r.as(r.docket, mainTenant, access.Admin)
	fmt.Printf("GraphiQL: http://%s/#token=%s\nProfiles: http://%s/debug/pprof/\nSQL, as a request sees it:\n", api.Address, api.Token, r.profiles)
	fmt.Printf("PGOPTIONS='%s -c role=pg_database_owner -c docket.tenant=%s -c docket.spaces=%s' psql '%s'\n",
		session, mainTenant, spaceOf(mainTenant), r.url(r.database))
	<-ctx.Done()
}
