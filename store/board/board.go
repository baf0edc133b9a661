// Package board holds boards: views of a project whose columns show some of its statuses.
package board

import (
	"context"
	"fmt"
	"slices"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/project"
)

// Board is a named row of columns.
type Board struct {
	bun.BaseModel `bun:"table:board"`
	store.Entry
	ProjectID store.ID
	Name      string
}

// Column shows the issues in some statuses, and gives its primary one to a card dropped into it.
type Column struct {
	bun.BaseModel `bun:"table:board_column,alias:board_column"`
	store.Entry
	ProjectID       store.ID
	BoardID         store.ID
	Position        int
	Name            string
	PrimaryStatusID store.ID
	WipLimit        *int
	StatusIDs       []store.ID `bun:"status_ids,scanonly"`
}

// Boards belong to their projects, oldest first.
var Boards = store.NewCached[Board]("board", func(q *bun.SelectQuery) *bun.SelectQuery { return q.Order("id") }).
	OwnedBy(func(b *Board) store.ID { return b.ProjectID })

// Columns belong to their boards, from left to right.
var Columns = store.NewCached[Column]("column", func(q *bun.SelectQuery) *bun.SelectQuery {
	return q.Order("position").ColumnExpr(`?TableColumns,
		ARRAY(SELECT status_id FROM board_column_status WHERE column_id = board_column.id ORDER BY position) AS status_ids`)
}).OwnedBy(func(c *Column) store.ID { return c.BoardID })

// Shows reports whether the column holds a status.
func (c *Column) Shows(status store.ID) bool { return slices.Contains(c.StatusIDs, status) }

// Showing returns the one of a board's columns that holds a status, or nil.
func Showing(columns []*Column, status store.ID) *Column {
	return store.First(store.Filter(columns, func(c *Column) bool { return c.Shows(status) }))
}

// ReplaceStatuses gives each dropped status's place in some projects' columns to its replacement, which stays
// where it is on a board that shows it already. A status with a zero replacement, or a column left empty, is IN_USE.
// The caller holds the projects' locks.
func ReplaceStatuses(ctx context.Context, tx *store.Tx, projects []store.ID, replacements map[store.ID]store.ID) error {
	var check store.Check
	boards, stored := Boards.ReadChecked(ctx, tx, &check), Columns.ReadChecked(ctx, tx, &check)
	statuses, owners := catalog.Statuses.ReadChecked(ctx, tx, &check), project.Projects.ReadChecked(ctx, tx, &check)
	if check.Err != nil {
		return check.Err
	}
	for _, b := range slices.Concat(store.Map(projects, boards.Of)...) {
		columns := store.Map(stored.Of(b.ID), func(c *Column) *Column { return new(*c) })
		for _, column := range columns {
			if problem := column.replace(columns, statuses, replacements); problem != "" {
				return fault.New(fault.InUse, "The column %q of the board %q in %s %s", column.Name, b.Name, owners.Get(b.ProjectID).Key, problem)
			}
		}
		saveColumns(tx, b, columns)
	}
	return nil
}

// replace returns what stands in its way, or "".
func (c *Column) replace(siblings []*Column, statuses store.Set[catalog.Status], replacements map[store.ID]store.ID) string {
	var kept []store.ID
	for _, status := range c.StatusIDs {
		switch replacement, dropped := replacements[status]; {
		case !dropped:
			kept = append(kept, status)
		case replacement.IsZero():
			return fmt.Sprintf("shows the status %q. Name a replacement for it.", statuses.Get(status).Name)
		case Showing(siblings, replacement) == nil:
			kept = append(kept, replacement)
		}
	}
	if c.StatusIDs = store.Unique(kept); len(kept) == 0 {
		return "would be left with no status. Change the board first."
	}
	for _, primary := range []store.ID{c.PrimaryStatusID, replacements[c.PrimaryStatusID], kept[0]} {
		if c.Shows(primary) {
			c.PrimaryStatusID = primary
			break
		}
	}
	return ""
}

func saveColumns(tx *store.Tx, b *Board, columns []*Column) {
	tx.Queue(store.Bun.NewDelete().Table("board_column").Where("board_id = ?", b.ID))
	for i, c := range columns {
		c.SpaceID, c.ProjectID, c.BoardID, c.Position = b.SpaceID, b.ProjectID, b.ID, i
		store.Insert(tx, c)
		tx.Queue(store.SQL(`INSERT INTO board_column_status (board_id, column_id, space_id, status_id, position)
			SELECT ?::uuid, ?::uuid, ?::uuid, * FROM unnest(?::uuid[]) WITH ORDINALITY`, b.ID, c.ID, b.SpaceID, c.StatusIDs))
	}
}
