package main

import "fmt"

// planningReads are the filters, orders, groups and sums for planning, each on the whole of the large project.
func planningReads() (all []read) {
	list := func(name, arguments, selection string) {
		all = append(all, read{name: "plan-" + name, docket: fmt.Sprintf("{ project(id: @project) { issues(%s) { %s } } }", arguments, selection)})
	}
	for _, filter := range [][2]string{
		{"id", "id: {in: [@busy]}"}, {"ancestor", "ancestor: {in: [@busy]}"}, {"sprint-state", "sprintState: [ACTIVE]"},
		{"archived", "projectArchived: false"}, {"estimate", "estimate: {gte: 8}"}, {"estimate-none", "estimate: {gt: 100}"},
		{"unestimated", "estimate: {isEmpty: true}"}, {"started", `startedAt: {gte: "2025-12-01T00:00:00Z"}`},
		{"started-many", `startedAt: {gte: "2025-01-01T00:00:00Z"}`},
		{"completed", `completedAt: {gte: "2025-12-01T00:00:00Z"}`}, {"blocked", "isBlocked: true"}, {"unblocked", "isBlocked: false"},
		{"linked", "link: {direction: OUTWARD}"}, {"linked-to", "link: {issue: {id: {in: [@busy]}}}"},
	} {
		list("filter-"+filter[0], "filter: {"+filter[1]+"}", "totalCount nodes { ...card }")
	}
	for _, order := range [][2]string{{"estimate", "ESTIMATE"}, {"status", "STATUS"}, {"assignee", "ASSIGNEE"}, {"completed", "COMPLETED_AT"}} {
		for _, end := range []string{"first", "last"} {
			list("sort-"+order[0]+"-"+end, "orderBy: {field: "+order[1]+"}, "+end+": 50", "nodes { ...card }")
		}
	}
	for _, by := range [][2]string{{"project", "PROJECT"}, {"parent", "PARENT"}, {"category", "STATUS_CATEGORY"}} {
		list("groups-"+by[0], "first: 0", "groups(by: "+by[1]+") { name count }")
	}
	list("sum", "first: 0", "estimateSum")
	list("sum-by-assignee", "first: 0", "groups(by: ASSIGNEE) { name estimateSum }")

	lanes := func(name, filter, by string) read {
		return read{name: "plan-lanes-" + name, docket: "{ board(id: @board) { columns { issues(first: 0" + filter + ") { groups(by: " + by +
			") { name count issues(first: 10) { nodes { ...card } } } } } } }"}
	}
	return append(all, lanes("sprint", ", filter: {sprintState: [ACTIVE]}", "ASSIGNEE"), lanes("priority", "", "PRIORITY"),
		read{name: "plan-board-blocked", docket: board("", "", "", "", "isBlocked", "").docket})
}
