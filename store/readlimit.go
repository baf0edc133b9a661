package store

import (
	"github.com/jackc/pgx/v5"

	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
)

const (
	// payStep is how many bytes of rows are paid for at once, to keep the budget's lock off the path of each row.
	payStep = 32 << 10
	// maxDiscarded is how much of a refused result is worth reading to keep its connection.
	maxDiscarded = 4 << 20
)

// readMeter counts the rows that a transaction has loaded.
type readMeter struct {
	account *budget.Account
	limit   int
	// loaded is the size of their values, and used also that of the structs around them.
	loaded, used, paid int
	// write is set where WriteFor keeps the account. short tells it that there was no room.
	write, short bool
}

// LimitReads has an account pay for the rows that the transaction loads, until it is closed.
// The transaction fails if there is no room for them, or once they pass so many bytes.
func (tx *Tx) LimitReads(account *budget.Account, bytes int) *Tx {
	tx.reads = readMeter{account: account, limit: bytes}
	return tx
}

// charge counts the current row, which is read into a struct of some size. It runs within Flush, which holds the lock.
func (m *readMeter) charge(rows pgx.Rows, structSize int) (err error) {
	if m.limit == 0 {
		return nil
	}
	size := rowSize(rows)
	m.loaded, m.used = m.loaded+size, m.used+size+structSize
	if m.loaded > m.limit {
		err = fault.New(fault.LimitExceeded, "The rows behind the response pass the size limit of %d MiB. Ask for smaller pages.", m.limit>>20)
	} else {
		err = m.pay()
	}
	if err != nil {
		abandon(rows)
	}
	return err
}

func (m *readMeter) pay() error {
	switch {
	case m.used-m.paid < payStep:
		return nil
	case m.write:
		return m.payForWrite()
	}
	err := m.account.Take(m.used - m.paid)
	if err == nil {
		m.paid = m.used
	}
	return err
}

func (m *readMeter) close() {
	if !m.write {
		m.account.Give(m.paid)
		m.paid = 0
	}
}

// abandon closes the connection if much of the result is left. To keep it, pgx would read all the rest, which may be gigabytes.
func abandon(rows pgx.Rows) {
	for discarded := 0; rows.Next(); {
		if discarded += rowSize(rows); discarded > maxDiscarded {
			_ = rows.Conn().PgConn().Conn().Close()
			return
		}
	}
}

func rowSize(rows pgx.Rows) (size int) {
	for _, value := range rows.RawValues() {
		size += len(value)
	}
	return size
}
