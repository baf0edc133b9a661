package store

import (
	"context"
	"errors"
	"io"
	"net"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/docket/docket/store/fault"
)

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
		case pg.Code == "57014": // query_canceled
			return refuse(fault.Unavailable, slow)
		case class == "22": // data_exception
			return refuse(fault.InvalidInput, "A value is out of range, or holds a character that cannot be stored.")
		case class == "08", class == "40", class == "53", class == "57": // connection, deadlock, resources, shutdown
			return refuse(fault.Unavailable, away)
		}
		return err
	}
	if _, ok := errors.AsType[net.Error](err); ok || errors.Is(err, io.ErrUnexpectedEOF) || pgconn.SafeToRetry(err) {
		return refuse(fault.Unavailable, away)
	}
	return err
}
