package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// connect waits for the party's turn, and takes a connection.
func (tx *Tx) connect(ctx context.Context) error {
	release, err := tx.db.slots.connections.Acquire(ctx, tx.party)
	if err != nil {
		return err
	}
	tx.onClose = append(tx.onClose, release)
	tx.conn, err = tx.db.pool.Acquire(ctx)
	return err
}

// send makes one round trip.
func (tx *Tx) send(ctx context.Context, batch *pgx.Batch) error {
	size, err := tx.reads.chargeBatch(batch)
	if err != nil {
		return err
	}
	defer func() { tx.reads.used -= size }()
	ctx, takeBack := lend(ctx)
	defer takeBack()
	if err := prepare(ctx, tx.conn.Conn(), batch); err != nil {
		return err
	}
	tx.roundTrips++
	tx.db.statements.Add(int64(batch.Len()))
	tx.db.roundTrips.Add(1)
	err = tx.conn.SendBatch(ctx, batch).Close()
	if outdated(err) {
		_ = tx.conn.Conn().Close(ctx) // The pool opens another.
	}
	return err
}

// disconnect rolls back what is open, and returns the connection to the pool.
func (tx *Tx) disconnect(ctx context.Context) {
	if conn := tx.conn.Conn().PgConn(); !conn.IsClosed() && conn.TxStatus() != 'I' {
		tx.db.statements.Add(1)
		ctx, takeBack := lend(ctx)
		defer takeBack()
		// Where this fails, the pool drops the connection.
		_ = conn.Exec(ctx, "ROLLBACK").Close()
	}
	tx.conn.Release()
	tx.conn = nil
}
