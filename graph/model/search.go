package model

import (
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/search"
)

// IssueSearchEdge is an issue that a search found.
type IssueSearchEdge = Edge[*issue.Issue]

// IssueSearchConnection is a page of a search.
type IssueSearchConnection struct {
	*Connection[*issue.Issue]
	Source search.Source
}

// Found answers the connection for a search's result.
func Found(result *search.Result) *IssueSearchConnection {
	pages := func() ([]store.Page[*issue.Issue], error) { return []store.Page[*issue.Issue]{result.Page}, nil }
	return &IssueSearchConnection{&Connection[*issue.Issue]{pages: pages}, result.Source}
}
