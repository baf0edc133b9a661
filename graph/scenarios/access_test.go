package scenarios

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// secret is part of every name and text that an outsider must never be shown.
const secret = "Classified"

// attempt is one root field, called on things that belong to the project's space.
type attempt struct {
	// need is the least role that may run it.
	need access.Role
	// input is a mutation's. A query has its text instead, whose answer to the owner holds the secret.
	input vars
	query string
	// tenantWide marks what another space of the same tenant may see, or needs a grant on every space.
	tenantWide bool
	// byGrant marks what is FORBIDDEN without a grant, whether or not it exists.
	byGrant bool
}

// attempts returns an attempt for each root field, by the field's name.
var attempts = []func(project) map[string]attempt{spaceAttempts, workspaceAttempts}

func spaceAttempts(p project) map[string]attempt {
	s, app := p.Statuses, p.sibling("APP")
	p.do("updateProject", vars{"id": p.ID, "name": secret})
	p.do("updateBoard", vars{"id": p.Board, "name": secret})
	p.do("upsertUser", vars{"subject": "spy", "name": secret})
	a, b, trashed := p.NewIssue(secret), p.NewIssue("B"), p.NewIssue("C")
	p.do("deleteIssue", vars{"id": trashed})
	label, sprint, active := p.add("Label", secret), p.sprint("Next"), app.sprint("Now")
	p.do("startSprint", vars{"id": active})
	field, _ := p.field("Note", "TEXT")
	newWorkflow := vars{"statusIds": []string{s["Done"]}, "initialStatusId": s["Done"], "transitions": []vars{}}
	workflow, status := p.add("Workflow", "Spare", newWorkflow), p.add("Status", "Spare", vars{"category": "TODO"})
	comment := p.Mutate("createComment", vars{"issueId": a, "body": secret}, "comment { id }").Get("comment.id").Str
	link := vars{"typeId": p.LinkTypes["blocks"], "sourceId": a, "targetId": b}
	linkID := p.Mutate("linkIssues", link, "link { linkId }").Get("link.linkId").Str
	attachment := upload(p.Client, a, secret, nil).Get("data.createAttachment.attachment.id").Str
	view := p.add("View", secret, vars{"filter": vars{"label": in(label)}})

	inSpace := vars{"spaceId": p.Space, "name": "New"}
	id := func(id string) vars { return vars{"id": id} }
	admin := func(input vars) attempt { return attempt{need: access.Admin, input: input} }
	member := func(input vars) attempt { return attempt{need: access.Member, input: input} }
	read := func(query string) attempt { return attempt{need: access.Viewer, query: query} }
	node := func(id, selection string) string {
		return " n" + strings.ReplaceAll(id, "-", "") + `: node(id: "` + id + `") { ... on ` + selection + " }"
	}
	return map[string]attempt{
		"viewer": {query: "{ viewer { name } users { nodes { name } } }", tenantWide: true},
		"users":  {query: `{ users(search: "spy") { nodes { name } } }`, tenantWide: true},
		"user":   {query: `{ user(id: "spy") { name } }`, tenantWide: true},
		"node": read("{" + node(p.issue(a, "id").Get("id").Str, "Issue { title }") + node(comment, "Comment { body }") +
			node(attachment, "Attachment { fileName }") + node(label, "Label { name }") + node(p.Board, "Board { name }") +
			node(view, "View { name query }") + node(p.ID, "Project { name }") + node(p.Space, "Space { labels { name } }") + "}"),
		"spaces":       read("{ spaces { labels { name } } }"),
		"space":        read(`{ space(id: "` + p.Space + `") { projects { nodes { name } } } }`),
		"project":      read(`{ project(id: "` + p.ID + `") { name } }`),
		"projects":     read("{ projects { nodes { name } } }"),
		"sprint":       read(`{ sprint(id: "` + sprint + `") { project { name } } }`),
		"activity":     read(`{ activity { nodes { to { text } } } few: activity(filter: {issue: {text: "class"}}) { nodes { to { text } } } }`),
		"views":        read("{ views { name query } }"),
		"view":         read(`{ view(id: "` + view + `") { name query } }`),
		"board":        read(`{ board(id: "` + p.Board + `") { name } }`),
		"issue":        read(`{ issue(id: "WEB-1", includeDeleted: true) { title } }`),
		"searchIssues": read(`{ searchIssues(query: "class") { nodes { title } } byKey: searchIssues(query: "WEB-1") { nodes { title } } }`),
		"issues":       read(`{ issues(filter: {project: {in: ["` + p.ID + `"]}, text: "class"}) { nodes { title } groups(by: LABEL) { name } } }`),

		"upsertUser":            {need: access.Admin, input: vars{"subject": "spy", "name": "Renamed"}, tenantWide: true},
		"deleteUser":            {need: access.Admin, input: id("spy"), tenantWide: true},
		"createStatus":          admin(with(inSpace, "category", "TODO")),
		"updateStatus":          admin(id(status)),
		"deleteStatus":          admin(id(status)),
		"createWorkflow":        admin(with(with(newWorkflow, "spaceId", p.Space), "name", "New")),
		"updateWorkflow":        admin(id(workflow)),
		"deleteWorkflow":        admin(id(workflow)),
		"createIssueType":       admin(inSpace),
		"updateIssueType":       admin(id(p.Types["Bug"])),
		"deleteIssueType":       admin(id(p.Types["Bug"])),
		"createLabel":           member(inSpace),
		"updateLabel":           member(id(label)),
		"deleteLabel":           member(id(label)),
		"createLinkType":        admin(with(with(inSpace, "inward", "a"), "outward", "b")),
		"updateLinkType":        admin(id(p.LinkTypes["duplicates"])),
		"deleteLinkType":        admin(id(p.LinkTypes["duplicates"])),
		"createCustomField":     admin(with(inSpace, "type", "TEXT")),
		"updateCustomField":     admin(id(field)),
		"deleteCustomField":     admin(id(field)),
		"createProject":         admin(with(inSpace, "key", "NEW")),
		"updateProject":         admin(id(p.ID)),
		"deleteProject":         admin(id(p.sibling("TYPO").ID)),
		"setProjectWorkflow":    admin(vars{"projectId": p.ID, "workflowId": p.Workflow}),
		"setHierarchyRules":     admin(vars{"projectId": p.ID, "rules": []vars{}}),
		"setCustomFieldEnabled": admin(vars{"projectId": p.ID, "fieldId": field, "enabled": false}),
		"createBoard":           admin(vars{"projectId": p.ID, "name": "New"}),
		"updateBoard":           admin(id(p.Board)),
		"deleteBoard":           admin(id(p.Board)),
		"createSprint":          member(vars{"projectId": p.ID, "name": "New"}),
		"updateSprint":          member(id(sprint)),
		"startSprint":           member(id(sprint)),
		"completeSprint":        member(id(active)),
		"deleteSprint":          member(id(sprint)),
		"createView":            member(with(inSpace, "filter", vars{})),
		"updateView":            admin(id(view)),
		"deleteView":            admin(id(view)),
		"createIssue":           member(vars{"projectId": p.ID, "title": "New"}),
		"createIssues":          member(vars{"issues": []vars{{"projectId": p.ID, "title": "New"}}}),
		"updateIssue":           member(vars{"id": a, "patch": vars{"title": "New"}}),
		"updateIssues":          member(vars{"ids": []string{a}, "patch": vars{"title": "New"}}),
		"moveIssue":             member(vars{"id": a, "afterId": b}),
		"deleteIssue":           member(id(a)),
		"restoreIssue":          member(id(trashed)),
		"purgeIssue":            admin(id(trashed)),
		"transferIssue":         member(vars{"id": a, "projectId": app.ID}),
		"createComment":         member(vars{"issueId": a, "body": "New"}),
		"updateComment":         admin(vars{"id": comment, "body": "New"}),
		"deleteComment":         admin(id(comment)),
		"linkIssues":            member(with(link, "typeId", p.LinkTypes["relates to"])),
		"unlinkIssues":          member(vars{"linkId": linkID}),
		"createAttachment":      member(vars{"issueId": a}),
		"updateAttachment":      admin(vars{"id": attachment, "fileName": "New"}),
		"deleteAttachment":      admin(id(attachment)),
	}
}

func (a attempt) run(c *graphtest.Client, field string) gjson.Result {
	switch {
	case a.query != "":
		return c.Send(a.query)
	case field == "createAttachment":
		return upload(c, a.input["issueId"].(string), "new", nil)
	default:
		return c.Send(graphtest.Mutation(field, "__typename"), vars{"input": a.input})
	}
}

// contents returns a digest of every row that the project's tenant has stored.
func (p project) contents() []string {
	rows, err := store.Read(p.T.Context(), p.DB, p.Actor, func(tx *store.Tx) ([]string, error) {
		return store.Values[string](p.T.Context(), tx, store.SQL(`SELECT name || ' ' ||
				md5(query_to_xml(format('SELECT t::text FROM %s t ORDER BY 1', name), true, false, '')::text)
			FROM (`+tenantTables+`) AS tables (name) ORDER BY name`))
	})
	require.NoError(p.T, err)
	return rows
}

func TestEveryOperationRefusesOutsidersAndLowerRoles(t *testing.T) {
	p := newProject(t)
	all := map[string]attempt{}
	for _, more := range attempts {
		maps.Copy(all, more(p))
	}
	roots := p.Do("{ __schema { queryType { fields { name } } mutationType { fields { name } } } }").Get("__schema")
	for _, field := range texts(roots.Get("[queryType.fields.#.name,mutationType.fields.#.name]|@flatten")) {
		_, covered := all[field]
		assert.True(t, covered, "%s needs an attempt", field)
	}

	otherTenant := p.As(&access.Actor{Tenant: "other", Subject: "admin", Spaces: p.Actor.Spaces, Workspaces: p.Actor.Workspaces})
	otherSpace := p.As(&access.Actor{Tenant: "acme", Subject: "outsider",
		Spaces: access.Grants{p.elsewhere("FAR").Space: access.Admin}, Workspaces: access.Grants{"far": access.Admin}})
	holder := func(role, onWorkspaces access.Role) *graphtest.Client {
		return p.As(&access.Actor{Tenant: "acme", Subject: string(role), Spaces: access.Grants{p.Space: role}, Workspaces: access.Grants{access.Every: onWorkspaces}})
	}
	viewer, member := holder(access.Viewer, access.Viewer), holder(access.Member, access.Operator)
	for _, c := range []*graphtest.Client{otherSpace, viewer, member} {
		c.Do("{ viewer { id } }")
	}
	before := p.contents()

	const code = "errors.0.extensions.code"
	for field, a := range all {
		if a.query != "" {
			assert.Contains(t, a.run(viewer, field).Get("data").Raw, secret, field)
			assert.NotContains(t, a.run(otherTenant, field).Raw, secret, field)
			assert.Equal(t, a.tenantWide, strings.Contains(a.run(otherSpace, field).Raw, secret), field)
			continue
		}
		// Another tenant's admin may succeed in their own tenant; the contents show that nothing happened in this one.
		foreign := a.run(otherTenant, field)
		assert.NotContains(t, foreign.Raw, secret, field)
		assert.NotEqual(t, "INTERNAL", foreign.Get(code).Str, field)
		assert.Equal(t, map[bool]string{false: "NOT_FOUND", true: "FORBIDDEN"}[a.tenantWide || a.byGrant], a.run(otherSpace, field).Get(code).Str, field)
		assert.Equal(t, "FORBIDDEN", a.run(viewer, field).Get(code).Str, field)
		if a.need == access.Admin {
			assert.Equal(t, "FORBIDDEN", a.run(member, field).Get(code).Str, field)
		}
	}
	assert.Equal(t, before, p.contents())

	// The attempts change what others need, so a later one may be refused, but never for its role.
	for field, a := range all {
		if a.need == access.Member || a.need == access.Operator {
			assert.NotContains(t, []string{"FORBIDDEN", "INTERNAL"}, a.run(member, field).Get(code).Str, field)
		}
	}
}
