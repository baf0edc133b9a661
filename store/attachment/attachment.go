// Package attachment holds the files on issues. They are stored in PostgreSQL, so one backup holds everything.
package attachment

import (
	"context"
	"crypto/rand"
	"mime"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
)

// MaxSize is the size of the largest file, in bytes.
const MaxSize = 25 << 20

// Attachment describes a file. The model reads a view that shows it only while its issue shows.
type Attachment struct {
	bun.BaseModel `bun:"table:attachment"`

	ID          store.ID `bun:",pk"`
	IssueID     store.ID
	UploaderID  store.ID
	FileName    string
	ContentType string
	Size        int
	Secret      []byte
	CreatedAt   time.Time
}

// Load returns the attachments of each issue, oldest first.
func Load(ctx context.Context, tx *store.Tx, issues []store.ID) ([][]*Attachment, error) {
	return store.Related[Attachment](ctx, tx, issues, store.Select[Attachment]().Where("issue_id = owner.id").Order("created_at", "id"))
}

// CreateInput holds an upload.
type CreateInput struct {
	IssueID string
	File    graphql.Upload
}

// Create attaches a file to an issue. It needs MEMBER.
func Create(ctx context.Context, tx *store.Tx, in CreateInput) (*Attachment, error) {
	if in.File.Size > MaxSize {
		return nil, fault.New(fault.LimitExceeded, "The file has %d bytes; the limit is %d MiB.", in.File.Size, MaxSize>>20).At("file")
	}
	var check store.Check
	f := &stored{Attachment: Attachment{
		ID: store.NewID(), UploaderID: tx.UserID(), FileName: check.Name("file.name", in.File.Filename),
		ContentType: mediaType(in.File.ContentType), Size: int(in.File.Size), Secret: []byte(rand.Text()),
	}}
	if f.Size > ChunkSize {
		check.Fail(issue.CheckWritable(ctx, tx, "issueId", in.IssueID))
	}
	if check.Err != nil {
		return nil, check.Err
	}
	// The bulk of the file goes in before the lock, so that nobody in the project waits for it.
	var err error
	if f.Content, err = writeChunks(ctx, tx, &f.Attachment, in.File.File); err != nil {
		return nil, err
	}
	on, err := issue.LockOne(ctx, tx, "issueId", in.IssueID)
	if err != nil {
		return nil, err
	}
	f.IssueID, f.CreatedAt = on.ID, tx.Now()
	store.Insert(tx, f)
	record(tx, on, nil, f.inHistory())
	return new(f.Attachment), nil
}

// mediaType keeps the parameters too: a text cannot be read without its charset.
func mediaType(declared string) string {
	parsed, params, err := mime.ParseMediaType(declared)
	if whole := mime.FormatMediaType(parsed, params); err == nil && strings.Contains(parsed, "/") && whole != "" && len(whole) <= store.MaxName {
		return whole
	}
	return "application/octet-stream"
}

// UpdateInput holds an attachment's new name.
type UpdateInput struct {
	ID       string
	FileName string
}

// Update renames an attachment. It needs MEMBER of its uploader, and ADMIN of anyone else.
func Update(ctx context.Context, tx *store.Tx, in UpdateInput) (*Attachment, error) {
	a, on, err := lock(ctx, tx, in.ID)
	if err != nil {
		return nil, err
	}
	var check store.Check
	from := a.inHistory()
	if a.FileName = check.Name("fileName", in.FileName); a.FileName != from.Text {
		tx.Queue(store.Bun.NewUpdate().Model(a).Column("file_name").WherePK())
		record(tx, on, from, a.inHistory())
	}
	return a, check.Err
}

// Delete removes an attachment for good. It needs MEMBER of its uploader, and ADMIN of anyone else.
func Delete(ctx context.Context, tx *store.Tx, in store.ByRef) (store.ID, error) {
	a, on, err := lock(ctx, tx, in.ID)
	if err != nil {
		return store.ID{}, err
	}
	tx.Queue(store.Bun.NewDelete().Model(a).WherePK())
	record(tx, on, a.inHistory(), nil)
	return a.ID, nil
}

func lock(ctx context.Context, tx *store.Tx, ref string) (*Attachment, *issue.Issue, error) {
	return issue.LockOwned(ctx, tx, "attachment", ref, func(a *Attachment) (_, _ store.ID) { return a.IssueID, a.UploaderID })
}

func (a *Attachment) inHistory() *change.Value { return &change.Value{ID: a.ID, Text: a.FileName} }

func record(tx *store.Tx, on *issue.Issue, from, to *change.Value) {
	change.Record(tx, on.Touched(change.IssueUpdated, change.Diff{Field: change.Attachments, From: from, To: to}))
}
