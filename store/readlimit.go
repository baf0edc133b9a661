package store

import (
	"github.com/jackc/pgx/v5"

	"github.com/docket/docket/store/fault"
)

// LimitReads has the transaction fail once the rows that it has loaded pass so many bytes.
func (tx *Tx) LimitReads(bytes int) *Tx {
	tx.readLimit = bytes
	return tx
}

// charge counts the current row. It runs within Flush, which holds the lock.
func (tx *Tx) charge(rows pgx.Rows) error {
	for _, value := range rows.RawValues() {
		tx.bytesRead += len(value)
	}
	if tx.readLimit == 0 || tx.bytesRead <= tx.readLimit {
		return nil
	}
	// To keep the connection, pgx would read all the remaining rows, which may be gigabytes.
	_ = rows.Conn().PgConn().Conn().Close()
	return fault.New(fault.LimitExceeded,
		"The rows behind the response pass the size limit of %d MiB. Ask for smaller pages.", tx.readLimit>>20)
}
