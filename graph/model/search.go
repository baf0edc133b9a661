package model

import (
	"context"
	"sync"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/search"
)

// IssueSearchConnection is a page of a search. Its count and its snippets are read only where they are selected.
type IssueSearchConnection struct {
	*Connection[*issue.Issue]
	Source search.Source

	count    func() (int, error)
	snippets func() ([]*string, error)
}

// Found returns the connection for a search's result.
func Found(ctx context.Context, result *search.Result) *IssueSearchConnection {
	pages := func() ([]store.Page[*issue.Issue], error) { return []store.Page[*issue.Issue]{result.Page}, nil }
	c := &IssueSearchConnection{Connection: &Connection[*issue.Issue]{pages: pages}, Source: result.Source}
	c.snippets = sync.OnceValues(func() ([]*string, error) { return result.Snippets(ctx) })
	if result.Count != nil {
		c.count = sync.OnceValues(func() (int, error) { return result.Count(ctx) })
	}
	return c
}

// TotalCount returns the number of all matches, or nil where the search service answered.
func (c *IssueSearchConnection) TotalCount() (*int, error) {
	if c.count == nil {
		return nil, nil
	}
	count, err := c.count()
	return &count, err
}

// Edges returns the page's issues with their cursors and snippets.
func (c *IssueSearchConnection) Edges() ([]*IssueSearchEdge, error) {
	plain, err := c.Connection.Edges()
	edges := make([]*IssueSearchEdge, len(plain))
	for n, edge := range plain {
		edges[n] = &IssueSearchEdge{*edge, c.snippets, n}
	}
	return edges, err
}

// IssueSearchEdge is an issue that a search found.
type IssueSearchEdge struct {
	Edge[*issue.Issue]

	snippets func() ([]*string, error)
	place    int
}

// Snippet returns the text around the first match outside the title, or nil.
func (e *IssueSearchEdge) Snippet() (*string, error) { return at(e.snippets, e.place) }
