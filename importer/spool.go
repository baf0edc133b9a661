package importer

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/docket/docket/importer/issuecsv"
)

// spool keeps checked records in a temporary file, to be read in any order. So a file's
// text never piles up in memory, and what is written is what was checked.
type spool struct {
	file *os.File
	size int64
	// unlinked says that the system removes the file, even if the process is killed.
	unlinked bool
}

// span is a record's place in the spool.
type span struct{ offset, size int64 }

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "docket-import-")
	if err != nil {
		return nil, fmt.Errorf("make a temporary file: %w", err)
	}
	return &spool{file: file, unlinked: os.Remove(file.Name()) == nil}, nil
}

func (s *spool) put(record *issuecsv.Record) (span, error) {
	data, err := json.Marshal(record)
	if err != nil {
		return span{}, &issuecsv.Error{Row: record.Row, Cause: err.Error()}
	}
	at := span{s.size, int64(len(data))}
	s.size += at.size
	_, err = s.file.Write(data)
	return at, err
}

func (s *spool) get(at span) (*issuecsv.Record, error) {
	data := make([]byte, at.size)
	if _, err := s.file.ReadAt(data, at.offset); err != nil {
		return nil, err
	}
	record := &issuecsv.Record{}
	return record, json.Unmarshal(data, record)
}

func (s *spool) close() error {
	if s.unlinked {
		return s.file.Close()
	}
	return errors.Join(s.file.Close(), os.Remove(s.file.Name()))
}
