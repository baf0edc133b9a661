package attachment

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// ChunkSize is the most of a file that an upload or a download has in memory.
const ChunkSize = 256 << 10

// stored is an attachment with the start of its file. Chunks hold the rest, if there is more.
type stored struct {
	Attachment `bun:",extend"`
	Content    []byte
}

type chunk struct {
	bun.BaseModel `bun:"table:attachment_chunk"`

	AttachmentID store.ID
	Start        int
	Content      []byte
}

// writeChunks stores all of a file but its start, and returns that.
func writeChunks(ctx context.Context, tx *store.Tx, a *Attachment, file io.ReadSeeker) ([]byte, error) {
	buffer := make([]byte, min(a.Size, ChunkSize))
	readAt := func(start int) ([]byte, error) {
		if _, err := file.Seek(int64(start), io.SeekStart); err != nil {
			return nil, err
		}
		n, err := io.ReadFull(file, buffer[:min(a.Size-start, ChunkSize)])
		return buffer[:n], err
	}
	for start := ChunkSize; start < a.Size; start += ChunkSize {
		content, err := readAt(start)
		if err != nil {
			return nil, fmt.Errorf("read an upload: %w", err)
		}
		if err := tx.Exec(ctx, store.Bun.NewInsert().Model(&chunk{AttachmentID: a.ID, Start: start, Content: content})); err != nil {
			return nil, err
		}
	}
	return readAt(0)
}

// File is an attachment's content as an io.ReadSeeker. Each chunk is read in a transaction of its own,
// so a slow reader holds no connection.
type File struct {
	*Attachment
	// Actor is who the file is read as.
	Actor *access.Actor

	ctx    context.Context
	db     *store.DB
	offset int64
	unread []byte // What has been loaded from offset on.
	err    error
}

// Read implements io.Reader.
func (f *File) Read(p []byte) (int, error) {
	if f.offset >= int64(f.Size) {
		return 0, io.EOF
	}
	if len(f.unread) == 0 {
		if f.unread, f.err = store.Read(f.ctx, f.db, f.Actor, f.load); f.err != nil {
			return 0, f.err
		}
	}
	n := copy(p, f.unread)
	f.unread, f.offset = f.unread[n:], f.offset+int64(n)
	return n, nil
}

// load returns up to ChunkSize bytes from the offset. The attachment's own row may hold a whole file of any size.
func (f *File) load(tx *store.Tx) ([]byte, error) {
	content, err := store.Value[[]byte](f.ctx, tx, store.SQL(`SELECT CASE
			WHEN ?1::integer < length(a.content) THEN substring(a.content FROM ?1::integer + 1 FOR ?2::integer)
			ELSE (SELECT substring(c.content FROM ?1::integer - c.start + 1) FROM attachment_chunk c
				WHERE c.attachment_id = a.id AND c.start <= ?1::integer ORDER BY c.start DESC LIMIT 1)
		END FROM attachment a WHERE a.id = ?0`, f.ID, f.offset, ChunkSize))
	if err == nil && len(content) == 0 {
		err = errNoFile // It has been deleted since it was opened.
	}
	return content, err
}

// Seek implements io.Seeker.
func (f *File) Seek(offset int64, whence int) (int64, error) {
	switch whence {
	case io.SeekCurrent:
		offset += f.offset
	case io.SeekEnd:
		offset += int64(f.Size)
	}
	if offset < 0 {
		return 0, errors.New("seek before the start of an attachment")
	}
	f.offset, f.unread = offset, nil
	return offset, nil
}

// Err returns why the last Read failed, if it did.
func (f *File) Err() error { return f.err }
