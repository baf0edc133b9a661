package demo

import (
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/view"
)

func (f *filler) addViews() {
	worstFirst := &issue.Order{Field: "PRIORITY", Direction: issue.Descending}
	add := func(subject, space, name, query string) {
		do(f.as(subject), view.Create, view.CreateInput{Name: name, SpaceID: optional(space), Filter: &issue.Filter{Query: &query}, OrderBy: worstFirst})
	}
	add("tester", Space, "Serious bugs", "type:Bug is:open Severity:Major,Critical")
	add("frontend", Space, "Left in the sprint", "sprint:active is:open")
	add("demo", "", "My work", "assignee:@me is:open")
}
