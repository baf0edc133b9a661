package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fair"
)

// Tx is a transaction that knows its actor. It takes a connection when it first needs one, and sends
// queued statements together, so that BEGIN, a lock and the first reads share one round trip.
//
// A read-only Tx is safe for concurrent use.
type Tx struct {
	// Actor is nil in a transaction across tenants.
	Actor *access.Actor

	db       *DB
	tenant   *tenant
	party    fair.Party
	readOnly bool

	mu    sync.Mutex
	conn  *pgxpool.Conn
	batch pgx.Batch
	begun bool
	err   error // The first failure, after which PostgreSQL would refuse every statement.

	roundTrips   int
	lockPatience time.Duration
	contended    bool // It had to wait for a project's lock.
	reads        readMeter

	now          time.Time
	noBroker     bool
	version      atomic.Int64 // Of the tenant's configuration, as this transaction sees it.
	reconfigured []ID
	remembered   sync.Map
	afterCommit  []func()
	onClose      []func()
}

var errClosed = errors.New("the transaction is over")

// Reader returns a transaction that sees the database as of one instant. The caller closes it.
func (db *DB) Reader(actor *access.Actor) *Tx {
	tx := db.newTx(actor)
	tx.readOnly = true
	return tx
}

// Read runs fn on the database as of one instant.
func Read[T any](ctx context.Context, db *DB, actor *access.Actor, fn func(*Tx) (T, error)) (T, error) {
	tx := db.Reader(actor)
	defer tx.Close(ctx)
	return fn(tx)
}

func (db *DB) newTx(actor *access.Actor) *Tx {
	tx := &Tx{Actor: actor, db: db, party: PartyOf(actor)}
	tx.version.Store(unknownVersion)
	if actor != nil {
		tx.tenant = db.tenantOf(actor)
	}
	return tx
}

// begin queues the start of the transaction, once.
func (tx *Tx) begin() {
	if tx.begun {
		return
	}
	tx.begun = true
	if tx.readOnly {
		tx.batch.Queue("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
	} else {
		tx.batch.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
	}
	if tx.Actor == nil {
		return
	}
	spaces := access.Every
	if tx.Actor.Spaces[access.Every] == access.None {
		spaces = strings.Join(slices.Collect(maps.Keys(tx.Actor.Spaces)), ",")
	}
	text, rest := enterTenant, []any{nil, nil, nil}
	if !tx.readOnly {
		text, rest = enterTenant+", NOT outbox_is_open()", append(rest, &tx.noBroker)
	}
	tx.batch.Queue(text, tx.Actor.Tenant, spaces).QueryRow(func(row pgx.Row) error { return tx.scanNowAndVersion(row, rest...) })
}

const enterTenant = `SELECT ` + nowAndVersion + `, set_config('docket.tenant', $1, true), set_config('docket.spaces', $2, true),
	set_config('role', 'pg_database_owner', true)`

// NoBroker reports whether the transaction found, as it began, that no server publishes events.
func (tx *Tx) NoBroker() bool { return tx.noBroker }

const nowAndVersion = `clock_timestamp(), (SELECT coalesce(max(version), 0) FROM cache_version WHERE tenant = $1)`

func (tx *Tx) scanNowAndVersion(row pgx.Row, rest ...any) error {
	var version int64
	err := row.Scan(append([]any{&tx.now, &version}, rest...)...)
	tx.version.Store(version)
	return err
}

// Flush sends the queued statements and waits for their results.
func (tx *Tx) Flush(ctx context.Context) error {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	if tx.err != nil || tx.batch.Len() == 0 {
		return tx.err
	}
	batch := tx.batch
	tx.batch = pgx.Batch{}
	var err error
	if tx.conn == nil {
		err = tx.connect(ctx)
	}
	if err == nil {
		err = tx.send(ctx, &batch)
	}
	tx.err = translate(err)
	// Work across tenants has no client to tell, so it logs its own failures.
	if tx.Actor != nil {
		logTrouble(ctx, tx.err)
	}
	return tx.err
}

// Close rolls back what is not committed and gives the connection back.
func (tx *Tx) Close(ctx context.Context) {
	tx.mu.Lock()
	defer tx.mu.Unlock()
	tx.err = errClosed
	tx.reads.close()
	if tx.conn != nil {
		tx.disconnect(ctx)
	}
	for _, fn := range tx.onClose {
		fn()
	}
	tx.onClose = nil
}

// DB returns the database that the transaction runs on.
func (tx *Tx) DB() *DB { return tx.db }

// Now is the database's clock when the transaction last got a lock, or else when it began. Writes to one
// project therefore carry times in commit order. It is set once a statement has been flushed.
func (tx *Tx) Now() time.Time { return tx.now }

// UserID is the id of the actor's user, and zero for the system.
func (tx *Tx) UserID() ID { return UserID(tx.Actor.Tenant, tx.Actor.Subject) }

// AfterCommit has fn called once the transaction has committed.
func (tx *Tx) AfterCommit(fn func()) { tx.afterCommit = append(tx.afterCommit, fn) }
