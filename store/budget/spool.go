package budget

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/docket/docket/store/fault"
)

const (
	// SpoolMemory is how much of a spool stays in memory. Like a connection's own buffers, it is outside the budget.
	SpoolMemory = 32 << 10
	// maxSpooled bounds the files of all a server's spools.
	maxSpooled = 2 << 30
)

var errSpoolsFull = fault.New(fault.Unavailable, "The server is receiving too many large requests at once. Try again.")

// Spool holds what a client is sending. Past SpoolMemory it is a temporary file, so a slow sender holds no memory
// that others need, and the request's real size is known before it is admitted.
type Spool struct {
	folders []string
	disk    Account
	size    int64
	memory  []byte
	file    *os.File
}

// Spool returns an empty spool for the account's caller, who must close it.
func (a *Account) Spool() *Spool {
	return &Spool{folders: a.budget.folders, disk: Account{budget: a.budget.disk, caller: a.caller}}
}

// Append copies r to the end of the spool and returns that section, which can be read until the spool is closed.
// It returns r's errors as they are, and its own as faults.
func (s *Spool) Append(r io.Reader) (*io.SectionReader, error) {
	start := s.size
	if s.file == nil {
		memory := bytes.NewBuffer(s.memory)
		_, err := memory.ReadFrom(io.LimitReader(r, SpoolMemory-start))
		if s.memory, s.size = memory.Bytes(), int64(memory.Len()); err != nil || s.size < SpoolMemory {
			return io.NewSectionReader(s, start, s.size-start), err
		}
		if err := s.spill(); err != nil {
			return nil, err
		}
	}
	// A multipart reader returns 4 KiB at a time, which is too little for a system call.
	buffered := bufio.NewWriterSize((*spoolFile)(s), SpoolMemory)
	_, err := buffered.ReadFrom(r)
	if err == nil {
		err = buffered.Flush()
	}
	return io.NewSectionReader(s, start, s.size-start), err
}

func (s *Spool) spill() (err error) {
	for _, folder := range s.folders {
		if s.file, err = os.CreateTemp(folder, "docket-request-"); err == nil {
			_ = os.Remove(s.file.Name()) // So that a crash leaves nothing behind. Windows refuses, and Close tries again.
			memory := s.memory
			s.memory, s.size = nil, 0
			_, err = (*spoolFile)(s).Write(memory)
			return err
		}
	}
	return diskFailure(err)
}

type spoolFile Spool

func (s *spoolFile) Write(p []byte) (int, error) {
	if s.disk.Take(len(p)) != nil {
		return 0, errSpoolsFull
	}
	n, err := s.file.Write(p)
	if s.size += int64(n); err != nil {
		return n, diskFailure(err)
	}
	return n, nil
}

func diskFailure(err error) error {
	return &fault.Error{
		Code: fault.Unavailable, Cause: fmt.Errorf("spool a request: %w", err),
		Message: "The server cannot write a large request to its temporary folder, which may be full or read-only.",
	}
}

// ReadAt implements io.ReaderAt.
func (s *Spool) ReadAt(p []byte, offset int64) (int, error) {
	if s.file != nil {
		return s.file.ReadAt(p, offset)
	}
	return bytes.NewReader(s.memory).ReadAt(p, offset)
}

// Close discards the content. It may be called again.
func (s *Spool) Close() {
	s.memory = nil
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
		s.disk.Close()
		s.file = nil
	}
}
