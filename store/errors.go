package store

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"strconv"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/docket/docket/store/fault"
)

const lockNotAvailable = "55P03"

// translate turns what a client can act on into a fault. Operations check their input first and give
// better messages: this is for races, for what row-level security hid from those checks, and for outages.
func translate(err error) error {
	refuse := func(code fault.Code, message string) error {
		return &fault.Error{Code: code, Message: message, Cause: err}
	}
	const away = "The database is unavailable. Try again."
	const slow = "The request took too long or was cancelled. Try again."

	if err == nil {
		return nil
	}
	if errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled) {
		return refuse(fault.Unavailable, slow)
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return refuse(fault.Unavailable, away)
	}
	if pg, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch class := pg.Code[:2]; {
		case pg.Code == "23505": // unique_violation
			return refuse(fault.AlreadyExists, "Something else already holds that id, key or name.")
		case pg.Code == "57014", pg.Code == lockNotAvailable: // query_canceled
			return refuse(fault.Unavailable, slow)
		case class == "40", outdated(err): // deadlock
			return refuse(fault.Unavailable, "The request clashed with another change, and was undone. Try again.")
		case class == "22": // data_exception
			return refuse(fault.InvalidInput, "A value is out of range, or holds a character that cannot be stored.")
		case class == "08", class == "53", class == "57": // connection, resources, shutdown
			return refuse(fault.Unavailable, away)
		}
		return err
	}
	if _, ok := errors.AsType[net.Error](err); ok || errors.Is(err, io.ErrUnexpectedEOF) || pgconn.SafeToRetry(err) {
		return refuse(fault.Unavailable, away)
	}
	return err
}

// busyLock reports whether err is from a lock that did not come in time, and returns its key where take_lock names it.
func busyLock(err error) (key int64, busy bool) {
	pg, ok := errors.AsType[*pgconn.PgError](err)
	if !ok || pg.Code != lockNotAvailable {
		return 0, false
	}
	key, _ = strconv.ParseInt(pg.Detail, 10, 64)
	return key, true
}

// outdated reports whether a prepared statement no longer fits its tables, as after another server's migration.
func outdated(err error) bool {
	pg, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pg.Code == "0A000" && pg.Routine == "RevalidateCachedQuery"
}

// rolledBack reports whether err proves that a transaction did not commit. A broken connection proves nothing,
// and neither does a FATAL error, which can follow the commit.
func rolledBack(err error) bool {
	pg, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pg.SeverityUnlocalized == "ERROR"
}

// logTrouble logs what a translated error hides from the client, such as a deadlock or an outage.
func logTrouble(ctx context.Context, err error) {
	f, ok := errors.AsType[*fault.Error](err)
	switch _, busy := busyLock(err); {
	case !ok || f.Code != fault.Unavailable || f.Cause == nil || busy:
	case ctx.Err() == nil:
		slog.ErrorContext(ctx, "the database failed", "error", f.Cause)
	case !errors.Is(context.Cause(ctx), context.Canceled): // Or the client has only gone away.
		slog.WarnContext(ctx, "the database did not answer in time", "error", context.Cause(ctx))
	}
}
