package backup

import (
	"bufio"
	"bytes"
	"io"
	"regexp"
)

// trigramUse finds the statements that name pg_trgm's schema. A row of data has tabs, so none can match.
var trigramUse = regexp.MustCompile(`^(?:CREATE EXTENSION IF NOT EXISTS pg_trgm WITH SCHEMA ([^\t]+)` +
	`|CREATE INDEX [^\t]+ USING gin \([^\t]+? ((?:"[^\t"]*")+|[^\s"]+)\.gin_trgm_ops\)[^\t]*);\n$`)

// fit adapts pg_restore's script to a database that has pg_trgm in the given schema, and may be older than pg_restore.
func fit(script io.Reader, trigramSchema string) io.Reader {
	return &fitted{lines: bufio.NewReader(script), trigramSchema: trigramSchema}
}

type fitted struct {
	lines         *bufio.Reader
	trigramSchema string
	unread        []byte
}

func (f *fitted) Read(into []byte) (n int, err error) {
	for n < len(into) {
		if len(f.unread) == 0 {
			line, err := f.lines.ReadBytes('\n')
			if len(line) == 0 {
				return n, err
			}
			f.unread = f.rewrite(line)
		}
		copied := copy(into[n:], f.unread)
		n, f.unread = n+copied, f.unread[copied:]
	}
	return n, nil
}

func (f *fitted) rewrite(line []byte) []byte {
	// pg_restore sends this from version 17 on, and older servers refuse it.
	if string(line) == "SET transaction_timeout = 0;\n" {
		return nil
	}
	at := trigramUse.FindSubmatchIndex(line)
	if at == nil {
		return line
	}
	start, end := max(at[2], at[4]), max(at[3], at[5]) // The group that took no part has -1.
	return bytes.Join([][]byte{line[:start], line[end:]}, []byte(f.trigramSchema))
}
