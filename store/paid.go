package store

import (
	"context"
	"math"
	"reflect"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
)

// WriteFor is Write for a mutation whose result is then read in payload. The request's account pays for the rows that
// fn loads and the statements that it sends. Where there is no room it rolls back, waits with no lock or connection,
// and runs fn again, so fn must change nothing outside the transaction.
func WriteFor[T any](ctx context.Context, payload *Tx, fn func(*Tx) (T, error)) (T, error) {
	account := budget.From(ctx)
	spare := account.Spare()
	meter := &readMeter{paid: spare}
	defer func() { account.Give(meter.paid - spare) }()
	for {
		result, err := Write(ctx, payload.db, payload.Actor, func(tx *Tx) (T, error) {
			tx.reads = readMeter{account: account, limit: math.MaxInt, write: true, paid: meter.paid}
			meter = &tx.reads
			tx.AfterCommit(func() { payload.Inherit(tx) })
			return fn(tx)
		})
		if err == nil {
			// The result holds the rows that were loaded.
			kept := min(meter.used, meter.paid-spare)
			meter.paid, payload.reads.paid, payload.reads.used = meter.paid-kept, payload.reads.paid+kept, payload.reads.used+kept
		}
		if err == nil || !meter.short {
			return result, err
		}
		account.Give(meter.paid - spare)
		// Asking for twice as much keeps the attempts few.
		more := min(2*(meter.used-spare), account.Headroom())
		meter = &readMeter{paid: spare}
		if err := account.Wait(ctx, more); err != nil {
			return result, err
		}
		meter.paid += more
	}
}

// payForWrite keeps all that it has paid until the write ends, and pays ahead. A large change
// would otherwise have to start over whenever one of its batches found no room.
func (m *readMeter) payForWrite() error {
	need, most := m.used-m.paid, m.account.Headroom()
	if need > most {
		return fault.New(fault.LimitExceeded, "The change needs more memory than the server's budget has for one request. Make it in smaller parts.")
	}
	more := min(need+m.used/8, most)
	if err := m.account.Take(more); err != nil {
		m.short = true
		return err
	}
	m.paid += more
	return nil
}

// Charge has a write pay for n bytes that it is about to build, where they may be far more than its input.
func (tx *Tx) Charge(n int) error {
	if !tx.reads.write {
		return nil
	}
	tx.reads.used += n
	return tx.reads.pay()
}

// chargeBatch counts a write's statements, which pgx copies into one message, and returns their size.
func (m *readMeter) chargeBatch(batch *pgx.Batch) (size int, err error) {
	if !m.write {
		return 0, nil
	}
	for _, q := range batch.QueuedQueries {
		for _, arg := range q.Arguments {
			size += sizeOf(reflect.ValueOf(arg))
		}
	}
	m.used += size
	return size, m.pay()
}

// valueOverhead is what a statement's value takes beside its text: in Go, and in the message.
const valueOverhead = 48

// sizeOf estimates the memory that sending a value takes.
func sizeOf(v reflect.Value) int {
	size := 0
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return sizeOf(v.Elem())
	case reflect.String:
		size = v.Len()
	case reflect.Slice:
		if v.Type().Elem().Kind() == reflect.Uint8 {
			return valueOverhead + v.Len()
		}
		for n := range v.Len() {
			size += sizeOf(v.Index(n))
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			size += sizeOf(key) + sizeOf(value)
		}
	case reflect.Struct:
		if v.Type() != reflect.TypeFor[time.Time]() {
			for n := range v.NumField() {
				size += sizeOf(v.Field(n))
			}
		}
	}
	return valueOverhead + size
}

// Part runs one part of a large write, and sends what that has queued. The rows that the part loads
// count against the memory budget only until it ends, so it must keep none of them.
func (tx *Tx) Part(ctx context.Context, part func() error) error {
	before := tx.reads.used
	if err := part(); err != nil {
		return err
	}
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	tx.reads.used = before
	return nil
}
