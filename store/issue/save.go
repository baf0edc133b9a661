package issue

import (
	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/textkey"
)

// save queues the drafts that differ from their stored issues. Each is recorded as a copy of like.
func (e *editor) save(like change.Change, drafts ...*draft) {
	var changes []change.Change
	for _, d := range drafts {
		c := e.describe(like, d)
		if len(c.Columns)+len(c.Diffs) == 0 {
			continue
		}
		changes = append(changes, c)
		if !like.Bulk && e.flips(d) {
			e.flipped = append(e.flipped, d.Issue)
		}
		if d.Title != d.before.Title || differ(d.Description, d.before.Description) {
			e.tx.Queue(store.Bun.NewUpdate().Model(textOf(d.Issue, d.Description)).WherePK())
		}
	}
	e.values.Queue(e.tx)
	change.Record(e.tx, changes...)
}

// describe compares a draft with its stored issue, field by field.
func (e *editor) describe(c change.Change, d *draft) change.Change {
	e.followStatus(d)
	c.ProjectID, c.IssueID, c.Revision, c.Columns = d.ProjectID, d.ID, &d.Revision, map[string]any{}
	c.InTrash = d.DeletedAt != nil && d.before.DeletedAt != nil
	for _, f := range Fields {
		if !f.changed(d) {
			continue
		}
		f.addColumns(c.Columns, d)
		// An import's adoption completes the issue's creation, and so is no entry of its own.
		if f.Type.diff != nil && (d.isNew || !c.Imported) {
			c.Diffs = append(c.Diffs, f.Type.diff(e, d, f)...)
		}
	}
	return c
}

func differ[T comparable](a, b *T) bool { return (a == nil) != (b == nil) || a != nil && *a != *b }

// row is an issue with the columns that only indexes read.
type row struct {
	bun.BaseModel `bun:"table:stored_issue"`
	Issue
	TitleKey string
}

// insert queues new issues.
func (e *editor) insert(drafts []*draft, heads map[store.ID]*head) {
	changes := store.Map(drafts, func(d *draft) change.Change {
		c := e.describe(change.Change{Kind: change.IssueCreated, Imported: d.imported, By: d.ReporterID, At: d.CreatedAt}, d)
		c.Revision, c.Columns = nil, nil // The row is new, and written here.
		return c
	})
	// A child may come before its parent, and its row in an earlier statement.
	e.tx.Queue(store.SQL("SET CONSTRAINTS parent_exists DEFERRED"))
	store.Insert(e.tx, store.Map(drafts, func(d *draft) *row { return &row{Issue: *d.Issue, TitleKey: textkey.Sort(d.Title)} })...)
	store.Insert(e.tx, store.Map(drafts, func(d *draft) *text { return textOf(d.Issue, d.Description) })...)
	saveKeys(e.tx, drafts)
	for _, h := range heads {
		h.save(e.tx)
	}
	e.values.Queue(e.tx)
	change.Record(e.tx, changes...)
}

// Touched returns the change of an issue whose comments, links or attachments changed. It counts as an update, and keeps the version.
func (i *Issue) Touched(kind change.Kind, diffs ...change.Diff) change.Change {
	return change.Change{Kind: kind, ProjectID: i.ProjectID, IssueID: i.ID, Revision: &i.Revision, Diffs: diffs}
}
