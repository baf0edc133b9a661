package change

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/docket/docket/store"
)

// Revision says how new an issue is.
type Revision struct {
	// Version grows with every change to the issue's own fields.
	Version int
	// EditedVersion is the last version that changed more than the rank.
	EditedVersion int
	UpdatedAt     time.Time
}

// raise moves the issue's revision on, and returns all that is to be written to its row.
func (c Change) raise(now time.Time) map[string]any {
	r := c.Revision
	if c.Columns != nil {
		r.Version++
	}
	if c.Columns != nil && !c.reorder() {
		r.EditedVersion = r.Version
	}
	// A change of nothing but the rank or a derived time is no news.
	if silent := len(c.Diffs) == 0 && (c.Kind == IssueMoved || c.Kind == IssueUpdated); !silent && !c.Imported {
		r.UpdatedAt = now
	}
	columns := map[string]any{"version": r.Version, "edited_version": r.EditedVersion, "updated_at": r.UpdatedAt}
	maps.Copy(columns, c.Columns)
	return columns
}

// saveIssues writes each issue's columns and revision together, since every update of a row rewrites all its indexes.
func saveIssues(tx *store.Tx, changes []Change) {
	changes = store.Filter(changes, func(c Change) bool { return c.Revision != nil })
	for batch := range slices.Chunk(changes, store.BatchRows) {
		rows, named := make(map[store.ID]map[string]any, len(batch)), map[string]any{}
		for _, c := range batch {
			rows[c.IssueID] = c.raise(tx.Now())
			maps.Copy(named, rows[c.IssueID])
		}
		// Each row is filled in from its JSON object, and keeps its own value in a column that the object lacks.
		columns := strings.Join(slices.Sorted(maps.Keys(named)), ", ")
		tx.Queue(store.SQL("UPDATE stored_issue AS i SET ("+columns+") = (SELECT "+columns+
			" FROM jsonb_populate_record(i, ?::jsonb -> i.id::text)) WHERE id = ANY(?)", rows, slices.Collect(maps.Keys(rows))))
	}
}
