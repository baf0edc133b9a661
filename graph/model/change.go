package model

import (
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
)

// ChangeEdge is a change with its cursor.
type ChangeEdge = Edge[*change.Entry]

// ChangeConnection is a page of a project's log.
type ChangeConnection struct{ *Connection[*change.Entry] }

// NewChangeConnection returns the connection for the page that was read after a cursor.
// An empty page ends where it began, so that a client can always poll on from endCursor.
func NewChangeConnection(page store.Page[*change.Entry], after string) *ChangeConnection {
	page.Resume = &after
	pages := func() ([]store.Page[*change.Entry], error) { return []store.Page[*change.Entry]{page}, nil }
	return &ChangeConnection{&Connection[*change.Entry]{pages: pages}}
}
