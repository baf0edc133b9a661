package scenarios

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

func TestDefaultHierarchyRules(t *testing.T) {
	p := newProject(t)
	allowed := []string{"Epic Story", "Epic Task", "Epic Bug", "Story Task", "Story Bug"}
	for parentType := range p.Types {
		parent := p.typed("parent", parentType, nil)
		for childType, id := range p.Types {
			input := vars{"projectId": p.ID, "title": "child", "typeId": id, "parentId": parent}
			if slices.Contains(allowed, parentType+" "+childType) {
				p.do("createIssue", input)
			} else {
				p.Refused(fault.HierarchyViolation, "createIssue", input)
			}
		}
	}
	p.Refused(fault.HierarchyViolation, "createIssue", vars{"projectId": p.ID, "title": "x", "parentId": p.sibling("APP").typed("far", "Epic", nil)})
}

func (p project) letTasksNest() {
	p.do("setHierarchyRules", vars{"projectId": p.ID, "rules": []vars{{"parentTypeId": p.Types["Task"], "childTypeId": p.Types["Task"]}}})
}

func TestACycleIsRefusedAlsoInARace(t *testing.T) {
	p := newProject(t)
	p.letTasksNest()
	a := p.typed("A", "Task", nil)
	c := p.typed("C", "Task", p.typed("B", "Task", a))
	p.Refused(fault.HierarchyViolation, "updateIssue", vars{"id": a, "patch": vars{"parentId": c}})
	p.Refused(fault.HierarchyViolation, "updateIssue", vars{"id": a, "patch": vars{"parentId": a}})
	x, y := store.NewID().String(), store.NewID().String()
	p.Refused(fault.HierarchyViolation, "createIssues", vars{"issues": []vars{
		{"projectId": p.ID, "title": "x", "id": x, "parentId": y}, {"projectId": p.ID, "title": "y", "id": y, "parentId": x},
	}})

	for range 10 {
		pair, codes := p.fill(2, nil), make([]string, 2)
		inParallel(2, func(i int) {
			codes[i] = p.Send(graphtest.Mutation("updateIssue", "__typename"), vars{"input": vars{"id": pair[i], "patch": vars{"parentId": pair[1-i]}}}).
				Get("errors.0.extensions.code").Str
		})
		assert.ElementsMatch(t, []string{"", "HIERARCHY_VIOLATION"}, codes)
	}
}

func TestANewTypeMustFitTheParentAndTheChildren(t *testing.T) {
	p := newProject(t)
	epic := p.typed("E", "Epic", nil)
	story := p.typed("S", "Story", epic)
	task := p.typed("T", "Task", story)
	retype := func(key, to string) vars { return vars{"id": key, "patch": vars{"typeId": p.Types[to]}} }
	assert.Contains(t, p.Refused(fault.HierarchyViolation, "updateIssue", retype(story, "Task")).Get("message").Str, task)
	assert.Contains(t, p.Refused(fault.HierarchyViolation, "updateIssue", retype(story, "Epic")).Get("message").Str, epic)
	p.Refused(fault.HierarchyViolation, "updateIssues", vars{"ids": []string{epic, story}, "patch": vars{"typeId": p.Types["Story"]}})
	p.do("updateIssue", retype(task, "Bug"))

	p.letTasksNest()
	p.patch(task, vars{"title": "Old pairs stay"})
	p.do("updateIssues", vars{"ids": []string{epic, story, task}, "patch": vars{"typeId": p.Types["Task"]}})
	assert.JSONEq(t, `{"children":{"totalCount":1,"nodes":[{"key":"WEB-3"}]}}`, p.issue(story, "children { totalCount nodes { key } }").Raw)
}

func TestATransferTakesDescendantsAndKeepsOldKeys(t *testing.T) {
	p := newProject(t)
	app := p.sibling("APP")
	app.NewIssue("First")
	note, _ := p.field("Note", "TEXT")
	app.do("setCustomFieldEnabled", vars{"projectId": app.ID, "fieldId": note, "enabled": true})
	epic := p.typed("Epic", "Epic", nil)
	story := p.typed("Story", "Story", epic)
	task, gone := p.typed("Task", "Task", story), p.typed("Gone", "Bug", story)
	p.patch(task, vars{"sprintId": p.sprint("One"), "setCustomFields": []vars{{"fieldId": note, "text": "kept"}}})
	p.do("createComment", vars{"issueId": task, "body": "Hello"})
	p.do("deleteIssue", vars{"id": gone})

	moved := p.Mutate("transferIssue", vars{"id": story, "projectId": "app"}, "issues { key parent { key } sprint { id } }")
	assert.JSONEq(t, `[{"key": "APP-2", "parent": null, "sprint": null}, {"key": "APP-3", "parent": {"key": "APP-2"}, "sprint": null}]`, moved.Get("issues").Raw)
	assert.JSONEq(t, `{"key": "APP-3", "comments": {"totalCount": 1}}`, p.issue(task, "key comments { totalCount }").Raw)
	assert.Contains(t, p.history(task), "TRANSFERRED : WEB-3 > APP-3")
	assert.Equal(t, []string{"Epic"}, p.titles(nil))
	assert.Equal(t, []string{"Task"}, app.titles(vars{"text": "task", "customField": vars{"fieldId": note, "text": vars{"eq": "kept"}}}))
	p.do("restoreIssue", vars{"id": gone})
	assert.Equal(t, []string{"First", "Story", "Task", "Gone"}, app.titles(nil))

	p.do("transferIssue", vars{"id": task, "projectId": p.ID})
	assert.Equal(t, "WEB-5", p.issue("APP-3", "key").Get("key").Str)
	p.Refused(fault.InvalidInput, "transferIssue", vars{"id": epic, "projectId": p.elsewhere("FAR").ID})
}

func TestATransferMustFitTheOtherProject(t *testing.T) {
	p := newProject(t)
	app, done := p.sibling("APP"), p.Statuses["Done"]
	app.do("deleteBoard", vars{"id": app.Board})
	app.do("setProjectWorkflow", vars{"projectId": app.ID, "workflowId": p.add("Workflow", "Short", vars{"statusIds": []string{done}, "initialStatusId": done, "transitions": []vars{}})})
	app.letTasksNest()
	epic := p.typed("E", "Epic", nil)
	task := p.typed("T", "Task", epic)
	mappings := []vars{{"fromId": p.Statuses["Backlog"], "toId": done}}
	p.Refused(fault.InvalidInput, "transferIssue", vars{"id": task, "projectId": app.ID})
	p.Refused(fault.HierarchyViolation, "transferIssue", vars{"id": epic, "projectId": app.ID, "statusMappings": mappings})
	p.do("transferIssue", vars{"id": task, "projectId": app.ID, "statusMappings": mappings})
	assert.Equal(t, []string{"T"}, app.titles(vars{"status": in(done)}))
}
