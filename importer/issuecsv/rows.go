package issuecsv

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRowBytes keeps a quote that is never closed from pulling the rest of the file into memory.
const maxRowBytes = 64 << 20

var errRowTooLong = fmt.Errorf("the row is longer than %d MiB; look for a quote that is never closed", maxRowBytes>>20)

// dialect is how a file separates its cells.
type dialect struct {
	separator rune
	// padded says that a space follows each separator.
	padded bool
}

// rows reads a file's cells, and numbers the rows as a spreadsheet does: empty ones count, line breaks in a cell do not.
type rows struct {
	csv      *csv.Reader
	text     *lineEnds
	number   int
	lastLine int
}

func readRows(src io.ReadSeeker, d dialect) (*rows, error) {
	if _, err := src.Seek(0, io.SeekStart); err != nil {
		return nil, fmt.Errorf("the file is read more than once, so it cannot be a pipe: %w", err)
	}
	text := transform.NewReader(src, unicode.BOMOverride(transform.Nop))
	lines := &lineEnds{src: bufio.NewReaderSize(text, 64<<10)}
	r := csv.NewReader(lines)
	r.Comma, r.TrimLeadingSpace = d.separator, d.padded
	r.FieldsPerRecord, r.ReuseRecord = -1, true
	return &rows{csv: r, text: lines}, nil
}

// next returns cells that are valid until the next call. With an error, it returns the cells before the fault.
func (r *rows) next() ([]string, error) {
	cells, err := r.csv.Read()
	first, last := r.lastLine+1, r.lastLine+1
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		first, last = bad.StartLine, bad.Line
	} else if err == nil {
		first, _ = r.csv.FieldPos(0)
		last, _ = r.csv.FieldPos(len(cells) - 1)
		last += strings.Count(cells[len(cells)-1], "\n")
	}
	r.number += first - r.lastLine
	r.lastLine = last
	return cells, err
}

// unended reports whether the row just read has no line break after it.
func (r *rows) unended() bool { return r.csv.InputOffset() > r.text.ended }

// lineEnds makes up for two habits of encoding/csv: it does not end a row at a lone CR,
// and it drops the CR of a CRLF inside a quoted cell, which would change people's text.
type lineEnds struct {
	src      *bufio.Reader
	quoted   bool
	afterCR  bool
	rowBytes int
	// given counts the bytes handed on, and ended those up to the last line break.
	given, ended int64
}

func (l *lineEnds) Read(p []byte) (int, error) {
	for n := 0; n < len(p); {
		b, err := l.src.ReadByte()
		if err != nil {
			return n, err
		}
		afterCR := l.afterCR
		l.afterCR = b == '\r'
		switch {
		case b == '"':
			l.quoted = !l.quoted
		case b == '\n' && afterCR && l.quoted:
			b = '\r' // A spare one for encoding/csv to drop. The LF is read again.
			if err := l.src.UnreadByte(); err != nil {
				return n, err
			}
		case b == '\n' && afterCR:
			continue
		case (b == '\r' || b == '\n') && !l.quoted:
			b, l.rowBytes, l.ended = '\n', 0, l.given+1
		}
		if l.rowBytes++; l.rowBytes > maxRowBytes {
			return n, errRowTooLong
		}
		p[n] = b
		n++
		l.given++
	}
	return len(p), nil
}
