// Package store is what every feature shares on its way to PostgreSQL: the pool, transactions under
// row-level security, statements, keyset pages and the cache of each space's configuration.
package store

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/docket/docket/migrations"
	"github.com/docket/docket/store/access"
)

// sessionSettings make plans predictable. Statements are written to run on indexes and are planned once,
// perhaps while their tables are still empty; PlanEachTime marks those whose best plan depends on their values.
// The search index merges new text in small steps, so that no write waits long for it.
const sessionSettings = `SET search_path = docket; SET jit = off; SET enable_seqscan = off;
	SET plan_cache_mode = force_generic_plan; SET max_parallel_workers_per_gather = 0; SET gin_pending_list_limit = 512`

// cachedTenants is how many tenants' configuration a server keeps in memory.
const cachedTenants = 4096

// DB is a migrated database.
type DB struct {
	pool *pgxpool.Pool
	// probe has one connection, so that Ping never waits behind requests.
	probe      *pgxpool.Pool
	slots      slots
	locks      lockQueues
	tenants    *lru.Cache[string, *tenant]
	statements atomic.Int64
	roundTrips atomic.Int64
	locals     sync.Map
}

// An Option adjusts the pool, and the connection that migrates.
type Option func(*pgxpool.Config)

// Open connects to PostgreSQL, migrates it, and makes sure that row-level security binds requests.
func Open(ctx context.Context, url string, options ...Option) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	config.MaxConns = max(config.MaxConns, int32(min(max(4*runtime.GOMAXPROCS(0), 12), 32)))
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(jsonb)
		_, err := conn.Exec(ctx, sessionSettings)
		return err
	}
	for _, option := range options {
		option(config)
	}
	if err := migrate(ctx, *config.ConnConfig); err != nil {
		return nil, err
	}

	db := &DB{slots: newSlots(int(config.MaxConns)), locks: lockQueues{byKey: map[int64]*lockQueue{}}}
	if db.tenants, err = lru.New[string, *tenant](cachedTenants); err != nil {
		return nil, err
	}
	if db.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	single := config.Copy()
	single.MaxConns, single.MinConns, single.MinIdleConns = 1, 0, 0
	if db.probe, err = pgxpool.NewWithConfig(ctx, single); err != nil {
		db.pool.Close()
		return nil, err
	}
	if err := db.checkRowSecurity(ctx); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func migrate(ctx context.Context, config pgx.ConnConfig) error {
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	db := bun.NewDB(stdlib.OpenDB(config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		// A migration, or the wait for another server's, takes as long as it must.
		_, err := conn.Exec(ctx, "SET search_path = docket; SET statement_timeout = 0")
		return err
	})), pgdialect.New())
	defer db.Close()

	var version int
	if err := db.QueryRowContext(ctx, "SHOW server_version_num").Scan(&version); err != nil {
		return fmt.Errorf("connect to PostgreSQL: %w", err)
	}
	if major := version / 10000; major < 15 {
		return fmt.Errorf("docket needs PostgreSQL 15 or later, and this is %d", major)
	}
	if err := migrations.Apply(ctx, db); err != nil {
		return fmt.Errorf("migrate (as the database's owner or a superuser): %w", err)
	}
	return nil
}

func (db *DB) checkRowSecurity(ctx context.Context) error {
	confined := func(tx *Tx) ([]bool, error) {
		return Values[bool](ctx, tx, SQL(`SELECT DISTINCT row_security_active(attrelid) FROM pg_attribute
			JOIN pg_class c ON c.oid = attrelid
			WHERE attname = 'tenant' AND relkind = 'r' AND relnamespace = 'docket'::regnamespace ORDER BY 1`))
	}
	request, err := Read(ctx, db, access.System("docket"), confined)
	if err != nil {
		return fmt.Errorf("log in as the database's owner or a superuser: %w", err)
	}
	if !request[0] {
		return errors.New("row-level security would not bind requests: it is disabled on a table, or pg_database_owner owns one")
	}
	job, err := AcrossTenants(ctx, db, confined)
	if err == nil && job[len(job)-1] {
		return errors.New("background jobs would see no tenant: log in as the owner of Docket's tables or a superuser")
	}
	return err
}

// Close ends every connection.
func (db *DB) Close() {
	db.probe.Close()
	db.pool.Close()
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error { return translate(db.probe.Ping(ctx)) }

// Stat describes the pool.
func (db *DB) Stat() *pgxpool.Stat { return db.pool.Stat() }

// Statements counts the statements sent so far, transaction control included.
func (db *DB) Statements() int64 { return db.statements.Load() }

// RoundTrips counts the batches in which those statements were sent, rollbacks aside.
func (db *DB) RoundTrips() int64 { return db.roundTrips.Load() }
