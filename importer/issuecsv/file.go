package issuecsv

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"
)

// maxTitleRows is how far down the header may be.
const maxTitleRows = 50

// ErrNoHeader refuses a file that is none of the known exports.
var ErrNoHeader = errors.New(`found no header row: a Jira export has "Summary" beside columns such as "Issue key" and "Status", ` +
	`and a Linear export has "ID", "Title" and "Status". The file must be CSV, in UTF-8, with English headers: ` +
	"if they are in another language, set your profile's language to English and export again")

// Options say what a file does not.
type Options struct {
	// Zone is that of times written without one. Nil means UTC.
	Zone *time.Location
	// DateOrder is needed only where no date in the file settles it.
	DateOrder DateOrder
}

// File is an export whose header has been found and whose columns have been looked over.
type File struct {
	src       io.ReadSeeker
	zone      *time.Location
	dialect   dialect
	layout    *layout
	headerRow int
	rowCount  int
	people    directory
}

// Open reads src through once, to learn what only the whole file can tell:
// the order of day and month, the kind of each custom field, and who is behind each account id.
func Open(src io.ReadSeeker, opts Options) (*File, error) {
	f := &File{src: src, zone: cmp.Or(opts.Zone, time.UTC)}
	for _, separator := range ",;\t|" {
		if err := f.findHeader(dialect{separator: separator}); err != nil {
			return nil, err
		}
		if f.layout != nil {
			return f, f.survey(opts.DateOrder)
		}
	}
	if size, err := src.Seek(0, io.SeekEnd); err == nil && size == 0 {
		return nil, errors.New("the file is empty")
	}
	return nil, ErrNoHeader
}

// findHeader sets the layout, if a row near the top is a header in this dialect.
func (f *File) findHeader(d dialect) error {
	rows, err := readRows(f.src, d)
	if err != nil {
		return err
	}
	for range maxTitleRows {
		cells, err := rows.next()
		switch _, malformed := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, csv.ErrBareQuote) && !d.padded && d.separator != '\t':
			d.padded = true // As in "Summary", "Status".
			return f.findHeader(d)
		case malformed:
			continue
		case errors.Is(err, io.EOF), errors.Is(err, errRowTooLong):
			return nil
		case err != nil:
			return err
		}
		for _, format := range []*format{docket, jira, linear} {
			if l := newLayout(format, cells); format.recognises(l) {
				// Trimming would swallow a tab, and with it an empty cell.
				d.padded = d.separator != '\t' && (d.padded || strings.HasPrefix(cells[1], " "))
				f.dialect, f.layout, f.headerRow = d, l, rows.number
				return nil
			}
		}
	}
	return nil
}

// Source names the product that wrote the file: Jira, Linear or Docket.
func (f *File) Source() string { return f.layout.name }

// Len returns the number of records.
func (f *File) Len() int { return f.rowCount }

// Unused names the columns that no record draws on: those that hold values, and those that are empty.
func (f *File) Unused() (filled, empty []string) {
	for _, c := range f.layout.columns {
		switch {
		case c.seen.count == 0 && c.header != "":
			empty = append(empty, c.header)
		case c.seen.count > 0 && c.role == unused:
			filled = append(filled, cmp.Or(c.header, "(no header)"))
		}
	}
	return filled, empty
}

// LinkType returns the wordings that the header gives a link type. Only Docket's export has them.
func (f *File) LinkType(name string) LinkType {
	wording := func(direction role) string {
		for _, c := range f.layout.byRole[direction] {
			if c.name == name {
				return c.wording
			}
		}
		return ""
	}
	return LinkType{Name: name, Outward: wording(outward), Inward: wording(inward)}
}

// BlameIdentity returns an error at the key or the id in a row, for a fault that only other rows show.
func (f *File) BlameIdentity(row int, format string, args ...any) error {
	return blame(row, f.layout.filled(key, id), format, args...)
}

// BlameParent is BlameIdentity for the row's parent.
func (f *File) BlameParent(row int, format string, args ...any) error {
	return blame(row, f.layout.filled(parentKey, parentID, epic), format, args...)
}

func blame(row int, c *column, format string, args ...any) error {
	err := &Error{Row: row, Cause: fmt.Sprintf(format, args...)}
	if c != nil {
		err.Column = c.header
	}
	return err
}

// Records reads the file from its start, one row at a time. It ends with the first error.
func (f *File) Records() iter.Seq2[*Record, error] {
	return func(yield func(*Record, error) bool) {
		twins := map[string]int{}
		for r, err := range f.rows() {
			var record *Record
			if err == nil {
				record, err = r.record(twins)
			}
			if !yield(record, err) || err != nil {
				return
			}
		}
	}
}

// rows returns the rows below the header that hold anything.
func (f *File) rows() iter.Seq2[*row, error] {
	return func(yield func(*row, error) bool) {
		rows, err := readRows(f.src, f.dialect)
		if err != nil {
			yield(nil, err)
			return
		}
		for {
			cells, err := rows.next()
			_, malformed := errors.AsType[*csv.ParseError](err)
			switch {
			case errors.Is(err, io.EOF):
				return
			case rows.number <= f.headerRow && (err == nil || malformed):
			case err != nil:
				yield(nil, f.unreadable(rows.number, len(cells), err))
				return
			case !slices.ContainsFunc(cells, present), f.repeatsHeader(cells):
			case !yield(&row{File: f, number: rows.number, cells: cells, unended: rows.unended()}, nil):
				return
			}
		}
	}
}

// repeatsHeader finds the seam where two exports were joined.
func (f *File) repeatsHeader(cells []string) bool {
	return slices.EqualFunc(cells, f.layout.headers, func(cell, header string) bool {
		return strings.Trim(cell, " \ufeff") == header
	})
}

func (f *File) unreadable(number, position int, err error) error {
	switch {
	case errors.Is(err, csv.ErrBareQuote):
		return f.errorAt(number, position, "has a quote in it, so the whole cell must be in quotes and that quote doubled")
	case errors.Is(err, csv.ErrQuote):
		return f.errorAt(number, position, "has a quote that is not closed, or one inside that is not doubled; the file may be cut short")
	case errors.Is(err, errRowTooLong):
		return &Error{Row: number, Cause: err.Error()}
	default:
		return err
	}
}

func (f *File) errorAt(number, position int, cause string) error {
	column := fmt.Sprint("number ", position+1)
	if position < len(f.layout.headers) {
		column = cmp.Or(f.layout.headers[position], column)
	}
	return &Error{Row: number, Column: column, Cause: cause}
}

func present(cell string) bool { return strings.TrimSpace(cell) != "" }
