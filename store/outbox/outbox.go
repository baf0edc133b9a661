// Package outbox holds events from the commit that made them until the broker has confirmed them.
// docs/asyncapi.yaml describes the messages.
package outbox

import (
	"context"
	"encoding/json"
	"time"

	"github.com/docket/docket/store"
)

// Entry is an event on its way in.
type Entry struct {
	ID store.ID
	// Key is the routing key, and Type the message's name in docs/asyncapi.yaml.
	Key  Key
	Type string
	// Body must encode as a JSON object. The outbox adds id, type, sequence, tenant and occurredAt.
	Body any
}

// Add queues an event that is no change to a project; change.Record adds those. It is published if tx
// commits, and dropped at once where the installation has no broker.
func Add(tx *store.Tx, e Entry) error {
	body, err := json.Marshal(e.Body)
	if err != nil {
		return err
	}
	tx.Queue(store.SQL(`INSERT INTO outbox (id, key, type, body, created_at)
		SELECT ?, ?, ?, ?, clock_timestamp() WHERE outbox_is_open()`, e.ID, string(e.Key), e.Type, string(body)))
	return nil
}

// KeepOpen makes every process on this database write events for the next seven days, so that a command or a server
// that was started without the broker's URL loses none. A server that has the URL calls it now and then.
func KeepOpen(ctx context.Context, db *store.DB) error {
	_, err := store.AcrossTenants(ctx, db, func(tx *store.Tx) (struct{}, error) {
		return struct{}{}, tx.Exec(ctx, store.SQL("UPDATE outbox_state SET open_until = now() + interval '7 days'"))
	})
	return err
}

// Backlog is what waits in the outbox.
type Backlog struct {
	Messages int64
	// Age is that of the oldest message.
	Age time.Duration
}

// Waiting returns the backlog of all tenants.
func Waiting(ctx context.Context, db *store.DB) (Backlog, error) {
	backlog, err := store.AcrossTenants(ctx, db, func(tx *store.Tx) (*Backlog, error) {
		return store.One[Backlog](ctx, tx, store.SQL(`SELECT (SELECT count(*) FROM outbox) AS messages,
			coalesce((SELECT clock_timestamp() - created_at FROM outbox ORDER BY sequence LIMIT 1), '0') AS age`))
	})
	return store.Deref(backlog), err
}
