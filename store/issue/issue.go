// Package issue holds issues and all that changes one: creating, patching, dragging, the trash and transfers.
// The table in fields.go says how each field is stored, patched, shown in history, filtered and ordered.
// Package query lists issues, and package rebalance keeps their ranks short.
package issue

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/textkey"
)

// Issue is one piece of work. Its description and custom field values are loaded apart.
//
// The model reads the view issue, which leaves out the trash; WithTrash reads the table behind it.
type Issue struct {
	bun.BaseModel `bun:"table:issue,alias:i"`

	ID         store.ID
	SpaceID    store.ID
	ProjectID  store.ID
	Number     int
	Key        string
	Title      string
	TypeID     store.ID
	StatusID   store.ID
	Priority   Priority
	Rank       string
	AssigneeID store.ID
	ReporterID store.ID
	LabelIDs   []store.ID `bun:"label_ids"`
	StartDate  *store.Date
	DueDate    *store.Date
	Estimate   *float64
	SprintID   store.ID
	ParentID   store.ID
	change.Revision
	CreatedAt   time.Time
	StartedAt   *time.Time
	CompletedAt *time.Time
	// StartUnknown is set where the issue may have been started at a time that nobody knows.
	StartUnknown bool
	DeletedAt    *time.Time

	// SortKey is set in a list that is sorted by a custom field, by status or by assignee.
	SortKey *string `bun:",scanonly"`
	// BlocksNothing is set where the issue was read with its lock, and is the source of no blocking link.
	BlocksNothing bool `bun:",scanonly"`
}

// IDOf returns an issue's id.
func IDOf(i *Issue) store.ID { return i.ID }

// WithTrash has a query for issues read the deleted ones too.
func WithTrash(q *bun.SelectQuery) *bun.SelectQuery { return q.ModelTableExpr("stored_issue AS i") }

func keyOf(projectKey string, number int) string { return fmt.Sprintf("%s-%d", projectKey, number) }

var wellFormedKey = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,31}-[0-9]{1,10}$`)

// ParseKey returns a key such as WEB-12 as it is stored, or "" for any other text.
func ParseKey(ref string) string {
	if key := strings.ToUpper(strings.TrimSpace(ref)); wellFormedKey.MatchString(key) {
		return key
	}
	return ""
}

// Lookup returns the issue with an id or with a key that it has or once had, or nil.
func Lookup(ctx context.Context, tx *store.Tx, ref string, includeDeleted bool) (*Issue, error) {
	q := store.Select[Issue]()
	if includeDeleted {
		WithTrash(q)
	}
	if key := ParseKey(ref); key != "" {
		q.Where("id = (SELECT issue_id FROM issue_key WHERE key = ?)", key)
	} else {
		q.Where("id = ?", store.ParseID(ref))
	}
	return store.One[Issue](ctx, tx, q)
}

// LoadWithTrash returns the issue with each id, deleted or not, or nil.
func LoadWithTrash(ctx context.Context, tx *store.Tx, ids []store.ID) ([]*Issue, error) {
	found, err := store.Related[Issue](ctx, tx, ids, WithTrash(store.Select[Issue]()).Where("id = owner.id"))
	return store.Map(found, store.First[*Issue]), err
}

// IDs returns the id that each reference means, or zero. A key never changes hands, so this needs no lock.
func IDs(ctx context.Context, tx *store.Tx, refs ...string) ([]store.ID, error) {
	ids, keys := store.Map(refs, store.ParseID), store.Map(refs, ParseKey)
	if strings.Join(keys, "") == "" {
		return ids, nil
	}
	return store.Values[store.ID](ctx, tx, store.SQL(`SELECT coalesce(id, (SELECT issue_id FROM issue_key WHERE key = ref.key))
		FROM unnest(?::uuid[], ?::text[]) WITH ORDINALITY AS ref (id, key, n) ORDER BY n`, ids, keys))
}

// Descriptions returns the description of each issue.
func Descriptions(ctx context.Context, tx *store.Tx, ids []store.ID) ([]*string, error) {
	rows, err := store.Related[text](ctx, tx, ids, store.SQL("SELECT description FROM issue_text WHERE issue_id = owner.id"))
	return store.Map(rows, func(found []*text) *string { return store.Deref(store.First(found)).Description }), err
}

// text is the part of an issue that is searched.
type text struct {
	bun.BaseModel `bun:"table:issue_text"`

	IssueID     store.ID `bun:",pk"`
	ProjectID   store.ID
	Folded      string
	Description *string
}

func textOf(i *Issue, description *string) *text {
	folded := textkey.Joined(i.Title, store.Deref(description))
	return &text{IssueID: i.ID, ProjectID: i.ProjectID, Folded: folded, Description: description}
}
