package graphtest

import (
	"maps"

	"github.com/tidwall/gjson"

	"github.com/docket/docket/store"
)

// Project is a project with the default catalogs and a default board. Its maps hold ids by name.
type Project struct {
	*Client
	ID, Key, Space, Board, Workflow     string
	Statuses, Types, LinkTypes, Columns map[string]string
}

// NewProject makes a project in a space of its own.
func (c *Client) NewProject(key string) *Project {
	c.T.Helper()
	return c.NewProjectIn(store.NewID().String(), key)
}

// NewProjectIn makes a project in a space.
func (c *Client) NewProjectIn(space, key string) *Project {
	c.T.Helper()
	project := c.Mutate("createProject", Vars{"spaceId": space, "key": key, "name": key},
		"project { id workflow { id } space { statuses { id name } issueTypes { id name } linkTypes { id name } } }").Get("project")
	board := c.Mutate("createBoard", Vars{"projectId": key, "name": "Board"}, "board { id columns { id name } }").Get("board")
	return &Project{
		Client: c, ID: project.Get("id").Str, Key: key, Space: space, Board: board.Get("id").Str, Workflow: project.Get("workflow.id").Str,
		Statuses: ByName(project.Get("space.statuses")), Types: ByName(project.Get("space.issueTypes")),
		LinkTypes: ByName(project.Get("space.linkTypes")), Columns: ByName(board.Get("columns")),
	}
}

// ByName returns the ids in a list by their names.
func ByName(list gjson.Result) map[string]string {
	ids := map[string]string{}
	for _, item := range list.Array() {
		ids[item.Get("name").Str] = item.Get("id").Str
	}
	return ids
}

// NewIssue makes an issue, with any further input fields, and returns its key.
func (p *Project) NewIssue(title string, more ...Vars) string {
	p.T.Helper()
	input := Vars{"projectId": p.ID, "title": title}
	maps.Copy(input, store.First(more))
	return p.Mutate("createIssue", input, "issue { key }").Get("issue.key").Str
}
