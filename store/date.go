package store

import (
	"fmt"
	"io"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/docket/docket/store/fault"
)

// Date is a calendar day with no time zone, written as 2027-01-31. Dates compare as their text does.
type Date string

// DateOf returns the day that t's own clock shows.
func DateOf(t time.Time) Date { return Date(t.Format(time.DateOnly)) }

// AppendJSON appends the date as a JSON string.
func (d Date) AppendJSON(b []byte) []byte { return append(append(append(b, '"'), d...), '"') }

// MarshalGQL implements graphql.Marshaler.
func (d Date) MarshalGQL(w io.Writer) { _, _ = w.Write(d.AppendJSON(nil)) }

// UnmarshalGQL implements graphql.Unmarshaler.
func (d *Date) UnmarshalGQL(v any) error { return d.UnmarshalText(fmt.Append(nil, v)) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Date) UnmarshalText(text []byte) error {
	t, err := time.Parse(time.DateOnly, string(text))
	if err != nil || t.Year() == 0 {
		return fault.New(fault.InvalidInput, "%.40q is not a date such as 2027-01-31.", text)
	}
	*d = DateOf(t)
	return nil
}

// ScanDate implements pgtype.DateScanner.
func (d *Date) ScanDate(v pgtype.Date) error {
	*d = DateOf(v.Time)
	return nil
}

// DateValue implements pgtype.DateValuer.
func (d Date) DateValue() (pgtype.Date, error) {
	t, err := time.Parse(time.DateOnly, string(d))
	return pgtype.Date{Time: t, Valid: true}, err
}
