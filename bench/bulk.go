package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/store"
)

// bulk times the writes that touch many issues, on an epic with 999 children in the big project.
func bulk(ctx context.Context, r *rig) ([]report.Result, error) {
	return r.laps(ctx, 2, bulkLap)
}

const (
	createIssues = `mutation ($issues: [CreateIssueInput!]!) { createIssues(input: {issues: $issues}) { issues { id key } } }`
	deleteStatus = `mutation ($id: ID!, $with: ID) { deleteStatus(input: {id: $id, replacementId: $with}) { deletedId } }`
)

func bulkLap(watch *stopwatch) (err error) {
	p := watch.project
	send := func(name, query string, variables object) (data gjson.Result) {
		var body []byte
		switch request := load.GraphQL(query, variables); {
		case err != nil:
		case name == "":
			body, err = watch.conn.Do(request)
		default:
			body, err = watch.time("write/bulk/"+name, request, rootFields(request))
		}
		return gjson.GetBytes(body, "data")
	}

	made := send("", `mutation ($space: ID!, $name: String!) { createStatus(input: {spaceId: $space, name: $name, category: TODO}) { status { id } } }`,
		object{"space": p.Space.ID, "name": fmt.Sprint("Parked ", rand.Int())})
	parked := made.Get("createStatus.status.id").Str
	workflow := send("", `query ($id: ID!) { project(id: $id) { workflow { id statuses { id } transitions { from { id } to { id } } } } }`,
		object{"id": p.ID}).Get("project.workflow")
	transitions, _ := workflow.Get(`transitions.#.{"fromId":from.id,"toId":to.id}`).Value().([]any)
	statuses, _ := workflow.Get("statuses.#.id").Value().([]any)
	send("", `mutation ($input: UpdateWorkflowInput!) { updateWorkflow(input: $input) { workflow { id } } }`, object{"input": object{
		"id": workflow.Get("id").Str, "statusIds": append(statuses, parked), "transitions": append(transitions, object{"toId": parked})}})

	ids := make([]store.ID, 1000)
	issues := make([]object, len(ids))
	for n := range ids {
		ids[n], issues[n] = store.NewID(), newIssue(p)
		if issues[n]["id"] = ids[n]; n == 0 {
			issues[n]["typeId"] = p.Space.IssueTypes.Get("Epic").ID
		} else {
			issues[n]["parentId"] = ids[0]
		}
	}
	for batch := range slices.Chunk(issues, store.MaxBatch) {
		send("create-250", createIssues, object{"issues": batch})
	}
	for batch := range slices.Chunk(ids, store.MaxBatch) {
		send("update-250", `mutation ($ids: [ID!]!, $status: ID) { updateIssues(input: {ids: $ids, patch: {statusId: $status, priority: HIGH}}) { issues { id version } } }`,
			object{"ids": batch, "status": parked})
	}
	send("replace-status-1000", deleteStatus, object{"id": parked, "with": p.Space.Statuses.Get("Backlog").ID})
	for _, verb := range []string{"delete", "restore"} {
		touched := send(verb+"-1000", `mutation ($id: ID!) { cascade: `+verb+`Issue(input: {id: $id}) { issues { id } } }`, object{"id": ids[0]})
		if n := touched.Get("cascade.issues.#").Int(); err == nil && n != int64(len(ids)) {
			return fmt.Errorf("%sIssue touched %d issues", verb, n)
		}
	}
	return err
}
