package model

import (
	"context"
	"sync"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/activity"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/query"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/user"
)

// The schema's connections and edges.
type (
	ActivityConnection = Connection[*activity.Activity]
	ActivityEdge       = Edge[*activity.Activity]
	CommentConnection  = Connection[*comment.Comment]
	CommentEdge        = Edge[*comment.Comment]
	IssueEdge          = Edge[*issue.Issue]
	ProjectConnection  = Connection[*project.Project]
	ProjectEdge        = Edge[*project.Project]
	UserConnection     = Connection[*user.User]
	UserEdge           = Edge[*user.User]
)

// Connection is one list of a listing. The first connection that is asked for its page or its count
// reads that for all of them; what no query selects is never read.
type Connection[T any] struct {
	pages  func() ([]store.Page[T], error)
	counts func() ([]int, error)
	list   int
}

// Connections returns the n lists of a listing.
func Connections[T any](ctx context.Context, listing store.Listing[T], n int) []*Connection[T] {
	pages := sync.OnceValues(func() ([]store.Page[T], error) { return listing.Pages(ctx) })
	counts := sync.OnceValues(func() ([]int, error) { return listing.Counts(ctx) })
	connections := make([]*Connection[T], n)
	for i := range connections {
		connections[i] = &Connection[T]{pages, counts, i}
	}
	return connections
}

func at[T any](all func() ([]T, error), i int) (one T, err error) {
	list, err := all()
	if err == nil {
		one = list[i]
	}
	return one, err
}

// Nodes returns the page's items.
func (c *Connection[T]) Nodes() ([]T, error) {
	page, err := at(c.pages, c.list)
	return page.Items, err
}

// Edges returns the page's items with their cursors.
func (c *Connection[T]) Edges() ([]*Edge[T], error) {
	page, err := at(c.pages, c.list)
	return store.Map(page.Items, func(item T) *Edge[T] { return &Edge[T]{item, page.Cursor} }), err
}

// PageInfo returns where the page lies.
func (c *Connection[T]) PageInfo() (*PageInfo, error) {
	page, err := at(c.pages, c.list)
	info := &PageInfo{HasNextPage: page.HasNext, HasPreviousPage: page.HasPrevious, EndCursor: page.Resume}
	if n := len(page.Items); n > 0 {
		info.StartCursor, info.EndCursor = new(page.Cursor(page.Items[0])), new(page.Cursor(page.Items[n-1]))
	}
	return info, err
}

// TotalCount returns the length of the whole list.
func (c *Connection[T]) TotalCount() (int, error) { return at(c.counts, c.list) }

// Edge is an item of a page.
type Edge[T any] struct {
	Node   T
	cursor func(T) string
}

// Cursor returns the item's position.
func (e *Edge[T]) Cursor() string { return e.cursor(e.Node) }

// PageInfo says where a page lies in its list.
type PageInfo struct {
	HasNextPage, HasPreviousPage bool
	StartCursor, EndCursor       *string
}

// IssueConnection is a connection that can also count its list by a value.
type IssueConnection struct {
	*Connection[*issue.Issue]
	// Listing is shared by the connections of one level, and List is this one's place in it.
	Listing *query.Listing
	List    int
}

// IssueConnections returns a connection for each list of a listing.
func IssueConnections(ctx context.Context, listing *query.Listing) []*IssueConnection {
	lists := make([]*IssueConnection, listing.Len())
	for n, connection := range Connections(ctx, listing.Listing, len(lists)) {
		lists[n] = &IssueConnection{connection, listing, n}
	}
	return lists
}
