package selection_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/attachment"
	"github.com/docket/docket/store/ledger"
)

// furnish gives a project so many tasks, each with a comment, a link, three custom values and a parent of its own.
// It returns the ids of both.
func furnish(p *graphtest.Project, tasks int) (ids []string) {
	label := p.Mutate("createLabel", vars{"spaceId": p.Space, "name": "ui"}, "label { id }").Get("label.id").Str
	sprint := p.Mutate("createSprint", vars{"projectId": p.ID, "name": "One"}, "sprint { id }").Get("sprint.id").Str
	var values []vars
	for kind, value := range map[string]vars{"NUMBER": {"number": 3}, "USER": {"userId": "admin"}, "SINGLE_SELECT": {}} {
		values = append(values, customValue(p, kind, value))
	}
	var stories, children []vars
	var talk strings.Builder
	for n := range tasks {
		story := vars{"id": store.NewID().String(), "projectId": p.ID, "title": fmt.Sprint("Issue ", n), "description": "Text",
			"typeId": p.Types["Story"], "statusId": p.Statuses["Done"], "labelIds": []string{label}, "assigneeId": "admin",
			"sprintId": sprint, "customFields": values}
		task := maps.Clone(story)
		maps.Copy(task, vars{"id": store.NewID().String(), "typeId": p.Types["Task"], "statusId": nil, "parentId": story["id"]})
		stories, children = append(stories, story), append(children, task)
		ids = append(ids, story["id"].(string), task["id"].(string))
		fmt.Fprintf(&talk, `c%d: createComment(input: {issueId: %[2]q, body: "Hi"}) { __typename }
			l%[1]d: linkIssues(input: {typeId: %[3]q, sourceId: %[2]q, targetId: %[4]q}) { __typename } `,
			n, task["id"], slices.Min(slices.Collect(maps.Values(p.LinkTypes))), story["id"])
	}
	p.Mutate("createIssues", vars{"issues": stories}, "__typename")
	p.Mutate("createIssues", vars{"issues": children}, "__typename")
	p.Do("mutation { " + talk.String() + "}")
	return ids
}

// furnishFully is furnish with something in every relation that leads from an issue. Add a new relation's data here.
func furnishFully(p *graphtest.Project, tasks int) {
	ids := furnish(p, tasks)
	var values []vars
	for kind, value := range map[string]vars{"TEXT": {"text": "Text"}, "DATE": {"date": "2027-01-31"}, "MULTI_SELECT": {}} {
		values = append(values, customValue(p, kind, value))
	}
	for chunk := range slices.Chunk(ids, 250) {
		p.Mutate("updateIssues", vars{"ids": chunk, "patch": vars{"setCustomFields": values, "title": "Issue renamed"}}, "__typename")
	}
	write(p, func(tx *store.Tx) error {
		for _, id := range ids[:min(len(ids), 40)] {
			file := graphql.Upload{File: strings.NewReader("log"), Filename: "log.txt", Size: 3}
			if _, err := attachment.Create(p.T.Context(), tx, attachment.CreateInput{IssueID: id, File: file}); err != nil {
				return err
			}
		}
		return nil
	})
	p.Mutate("setHierarchyRules", vars{"projectId": p.ID, "rules": []vars{{"parentTypeId": p.Types["Story"], "childTypeId": p.Types["Task"]}}}, "__typename")
	deleted := p.NewIssue("Deleted", vars{"typeId": p.Types["Story"]})
	orphan := vars{"projectId": p.ID, "title": "Orphan", "typeId": p.Types["Task"], "statusId": p.Statuses["In Progress"], "parentId": deleted}
	p.Mutate("createIssues", vars{"issues": slices.Repeat([]vars{orphan}, 6)}, "__typename")
	p.Mutate("deleteIssue", vars{"id": deleted}, "__typename")
}

// furnishViews shares so many views, each about another issue, and returns their space.
func furnishViews(p *graphtest.Project, views int) string {
	for n := range views {
		filter := vars{"query": "reporter:admin id:" + p.NewIssue(fmt.Sprint("Issue ", n))}
		p.Mutate("createView", vars{"spaceId": p.Space, "name": "View", "filter": filter}, "__typename")
	}
	return p.Space
}

// furnishWorkspace binds a workspace to a project, and gives it an item, a write, a reading, an event and a dead letter.
func furnishWorkspace(p *graphtest.Project, key string) {
	id := p.Mutate("bindTracker", vars{"workspaceId": key, "tracker": "DOCKET", "project": p.ID}, "workspace { id }").Get("workspace.id").Str
	p.Mutate("fileTrackerItem", vars{"workspaceId": key, "key": "disk", "chain": "run", "title": "Disk"}, "__typename")
	p.Mutate("updateTrackerItem", vars{"workspaceId": key, "itemKey": "disk", "title": "Full disk"}, "__typename")
	write(p, func(tx *store.Tx) error {
		w, err := ledger.Lock(p.T.Context(), tx, store.ParseID(id))
		if err != nil {
			return err
		}
		tx.Queue(store.SQL("UPDATE tracker_follower SET swept_at = now(), read_at = now() WHERE workspace_id = ?", w.ID))
		ledger.BuryUnreadable(tx, w, "1", "It is no JSON.", []byte("{"))
		return ledger.Publish(p.T.Context(), tx, w, []ledger.Event{{ID: store.NewID(), Kind: "ITEM_CREATED"}})
	})
}

// customValue enables a new field of a kind, and returns an input for it. An empty value stands for its one option.
func customValue(p *graphtest.Project, kind string, value vars) vars {
	input := vars{"spaceId": p.Space, "name": kind, "type": kind}
	if len(value) == 0 {
		input["options"] = []vars{{"name": "Red"}}
	}
	field := p.Mutate("createCustomField", input, "customField { id options { id } }").Get("customField")
	switch option := field.Get("options.0.id").Str; kind {
	case "SINGLE_SELECT":
		value["optionId"] = option
	case "MULTI_SELECT":
		value["optionIds"] = []string{option}
	}
	value["fieldId"] = field.Get("id").Str
	p.Mutate("setCustomFieldEnabled", vars{"projectId": p.ID, "fieldId": value["fieldId"], "enabled": true}, "__typename")
	return value
}

func write(p *graphtest.Project, change func(*store.Tx) error) {
	_, err := store.Write(p.T.Context(), p.DB, p.Actor, func(tx *store.Tx) (any, error) { return nil, change(tx) })
	require.NoError(p.T, err)
}
