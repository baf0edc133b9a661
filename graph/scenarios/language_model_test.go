package scenarios

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
)

// claim is one condition three ways: as a query, as a filter, and as a test of an issue.
type claim struct {
	query  string
	filter vars
	holds  func(gjson.Result) bool
}

const modelIssue = `key number title description priority estimate dueDate createdAt completedAt isBlocked project { key }
	status { name category } type { name } assignee { subject } labels { name } sprint { name state } parent { key }
	links { direction type { name } issue { priority } } customFields { field { name } display }`

// modelWorld makes issues in three projects of two spaces, which share most names.
func modelWorld(p project) []gjson.Result {
	random, far := rand.New(rand.NewPCG(1, 2)), p.elsewhere("FAR")
	one := func(choices ...any) any { return choices[random.IntN(len(choices))] }
	p.do("upsertUser", vars{"subject": "ana", "name": "Ana Silva"})
	for _, in := range []project{p, far} {
		in.add("Label", "ui")
		in.add("Label", `a, "b" (c)`)
		in.field("Severity", "SINGLE_SELECT", "High", "Low")
		in.field("Story points", "NUMBER")
		in.field("Status", "TEXT")
	}
	app := p.sibling("APP")
	for _, in := range []project{p, app, far} {
		in.do("startSprint", vars{"id": in.sprint("One")})
		in.sprint("active")
		keys := in.fill(14, func(int) vars {
			issue := vars{
				"title": one("Login fails", "Logout is slow", "See WEB-2", "Error 12"), "description": one(nil, "It fails at login", "slow"),
				"statusId": one("Backlog", "in progress", "Done"), "typeId": one("Bug", "Task"), "priority": one("NONE", "LOW", "HIGH", "URGENT"),
				"assigneeId": one(nil, "@me", "ana"), "labelIds": one(nil, []string{"UI"}, []string{"ui", `a, "b" (c)`}),
				"sprintId": one(nil, "One", "active"), "estimate": one(nil, 1, 2.5, 8), "dueDate": one(nil, "2020-01-31", "2020-02-01", "2999-01-01"),
			}
			if in.Key != "APP" && random.IntN(4) > 0 {
				issue["customFields"] = []vars{
					{"fieldId": "Severity", "optionId": one("High", "low")}, {"fieldId": "Story points", "number": one(1, 5)},
					{"fieldId": "Status", "text": one("On hold", "hold")},
				}
			}
			return issue
		})
		for n := range 5 {
			in.do("linkIssues", vars{"typeId": one("blocks", "duplicates"), "sourceId": keys[n], "targetId": keys[n+3]})
		}
		in.NewIssue("Child", vars{"parentId": in.typed("Story", "Story", nil)})
	}
	return p.Do("{ issues(first: 250) { nodes { " + modelIssue + " } } }").Get("issues.nodes").Array()
}

func modelClaims(p project) []claim {
	is := func(path string, wanted ...string) func(gjson.Result) bool {
		return func(i gjson.Result) bool {
			return slices.ContainsFunc(texts(i.Get(path)), func(text string) bool { return slices.Contains(wanted, text) })
		}
	}
	lacks := func(path string) func(gjson.Result) bool {
		return func(i gjson.Result) bool { return len(i.Get(path).Array()) == 0 }
	}
	mentions := func(text string) func(gjson.Result) bool {
		return func(i gjson.Result) bool {
			return strings.Contains(strings.ToLower(i.Get("title").Str+"\n"+i.Get("description").Str), text)
		}
	}
	custom := func(name string) string { return `customFields.#(field.name=="` + name + `")#.display` }
	on := func(name, condition string, value any) vars {
		return vars{"customField": vars{"fieldId": name, condition: value}}
	}
	yesterday, empty := time.Now().AddDate(0, 0, -1).Format(time.RFC3339), vars{"isEmpty": true}
	return []claim{
		{"LOG", vars{"text": "LOG"}, mentions("log")},
		{"slow", vars{"text": "slow"}, mentions("slow")},
		{`"login fails"`, vars{"text": "login fails"}, mentions("login fails")},
		{`"12"`, vars{"text": "12"}, mentions("12")},
		{"web-2", vars{"text": "WEB-2"}, func(i gjson.Result) bool { return mentions("web-2")(i) || is("key", "WEB-2")(i) }},
		{"12", vars{"query": "12"}, func(i gjson.Result) bool { return mentions("12")(i) || is("number", "12")(i) }},
		{"id:WEB-1,far-3", vars{"id": in("WEB-1", "FAR-3")}, is("key", "WEB-1", "FAR-3")},
		{"space:" + p.Space, vars{"space": in(p.Space)}, is("project.key", "WEB", "APP")},
		{"project:app,FAR", vars{"project": in("APP", "FAR")}, is("project.key", "APP", "FAR")},
		{`status:"In Progress",done`, vars{"status": in("In Progress", "Done")}, is("status.name", "In Progress", "Done")},
		{"status:APP/Done", vars{"status": in(p.Statuses["Done"])}, func(i gjson.Result) bool { return is("status.name", "Done")(i) && !is("project.key", "FAR")(i) }},
		{"is:open", vars{"statusCategory": []string{"BACKLOG", "TODO", "STARTED"}}, is("status.category", "BACKLOG", "TODO", "STARTED")},
		{"is:closed", vars{"completedAt": vars{"isEmpty": false}}, is("status.category", "DONE")},
		{"category:started", vars{"statusCategory": []string{"STARTED"}}, is("status.category", "STARTED")},
		{"is:blocked", vars{"isBlocked": true}, is("isBlocked", "true")},
		{"-is:archived", vars{"projectArchived": false}, lacks("nothing")},
		{"type:bug", vars{"type": in("Bug")}, is("type.name", "Bug")},
		{"priority:>=high", vars{"priority": []string{"HIGH", "URGENT"}}, is("priority", "HIGH", "URGENT")},
		{"priority:>urgent", vars{"priority": []string{}}, is("priority")},
		{"no:priority", vars{"priority": []string{"NONE"}}, is("priority", "NONE")},
		{"assignee:@me", vars{"assignee": in("@me")}, is("assignee.subject", "admin")},
		{`assignee:"ana silva"`, vars{"assignee": in("ana")}, is("assignee.subject", "ana")},
		{"no:assignee", vars{"assignee": empty}, lacks("assignee")},
		{"reporter:ana", vars{"reporter": in()}, is("nothing")},
		{"label:ui", vars{"label": in("ui")}, is("labels.#.name", "ui")},
		{`label:"a, ""b"" (c)"`, vars{"label": in(`a, "b" (c)`)}, is("labels.#.name", `a, "b" (c)`)},
		{"parent:WEB-15", vars{"parent": in("WEB-15")}, is("parent.key", "WEB-15")},
		{"ancestor:FAR-15", vars{"ancestor": in("FAR-15")}, is("parent.key", "FAR-15")},
		{"sprint:active", vars{"sprintState": []string{"ACTIVE"}}, is("sprint.state", "ACTIVE")},
		{`sprint:"active"`, vars{"sprint": in("active")}, is("sprint.name", "active")},
		{"sprint:One,planned", vars{"sprint": vars{"isEmpty": false}}, is("sprint.name", "One", "active")},
		{"estimate:1..2.5", vars{"estimate": vars{"gte": 1, "lte": 2.5}}, is("estimate", "1", "2.5")},
		{"estimate:<2,8", vars{"or": []vars{{"estimate": vars{"gt": -1, "lt": 2}}, {"estimate": vars{"eq": 8}}}}, is("estimate", "1", "8")},
		{"no:estimate", vars{"estimate": empty}, lacks("estimate")},
		{"due:<+7d", vars{"dueDate": vars{"lte": "2020-02-01"}}, is("dueDate", "2020-01-31", "2020-02-01")},
		{"dueDate:2020-01-31", vars{"dueDate": vars{"eq": "2020-01-31"}}, is("dueDate", "2020-01-31")},
		{"created:>=yesterday", vars{"createdAt": vars{"gt": yesterday}}, lacks("nothing")},
		{"completed:-1d..+1d", vars{"completedAt": vars{"gte": yesterday}}, is("status.category", "DONE")},
		{"no:link", vars{"not": vars{"link": vars{}}}, lacks("links")},
		{"link:blocks", vars{"link": vars{"type": in("blocks")}}, is("links.#.type.name", "blocks")},
		{
			"inward:any(priority:low,high)", vars{"link": vars{"direction": "INWARD", "issue": vars{"priority": []string{"LOW", "HIGH"}}}},
			is(`links.#(direction=="INWARD")#.issue.priority`, "LOW", "HIGH"),
		},
		{"severity:high", on("Severity", "option", in("High")), is(custom("Severity"), "High")},
		{"no:Severity", on("Severity", "isEmpty", true), lacks(custom("Severity"))},
		{`"Story points":>1`, on("Story points", "number", vars{"gt": 1}), is(custom("Story points"), "5")},
		{`"Status":HOLD`, on("Status", "text", vars{"contains": "HOLD"}), is(custom("Status"), "hold", "On hold")},
		{`"WEB/Status":=hold`, on("WEB/Status", "text", vars{"eq": "hold"}), func(i gjson.Result) bool { return is(custom("Status"), "hold")(i) && is("project.key", "WEB")(i) }},
	}
}

// combine draws a tree of claims.
func combine(t *rapid.T, claims []claim, depth int) claim {
	shape := rapid.IntRange(0, min(3, 3*depth)).Draw(t, "shape")
	if shape == 0 {
		return claims[rapid.Uint32().Draw(t, "claim")*2654435761>>8%uint32(len(claims))]
	}
	a := combine(t, claims, depth-1)
	if shape == 1 {
		return claim{"-(" + a.query + ")", vars{"not": a.filter}, func(i gjson.Result) bool { return !a.holds(i) }}
	}
	b := combine(t, claims, depth-1)
	if shape == 2 {
		return claim{a.query + " " + b.query, vars{"and": []vars{a.filter, b.filter}}, func(i gjson.Result) bool { return a.holds(i) && b.holds(i) }}
	}
	return claim{fmt.Sprintf("(%s OR %s)", a.query, b.query), vars{"or": []vars{a.filter, b.filter}}, func(i gjson.Result) bool { return a.holds(i) || b.holds(i) }}
}

func TestQueriesFiltersAndWhatTheyPrintAsAgreeWithAModel(t *testing.T) {
	p := newProject(t)
	all, claims := modelWorld(p), modelClaims(p)
	view := p.Mutate("createView", vars{"name": "Mine", "filter": vars{}}, "view { id }").Get("view.id").Str
	const list = "issues(first: 250%s) { totalCount nodes { key } }"
	check := func(t require.TestingT, c claim) {
		want := store.Map(store.Filter(all, c.holds), func(i gjson.Result) string { return i.Get("key").Str })
		agrees := func(response gjson.Result, path string, what any) {
			require.Empty(t, response.Get("errors").Raw, what)
			require.Equal(t, want, texts(response.Get(path+".nodes.#.key")), what)
			require.EqualValues(t, len(want), response.Get(path+".totalCount").Int(), what)
		}
		finds := func(filter vars) {
			agrees(p.Send("query($f: IssueFilter) { "+fmt.Sprintf(list, ", filter: $f")+" }", vars{"f": filter}), "data.issues", filter)
		}
		for _, filter := range []vars{{"query": c.query}, c.filter} {
			finds(filter)
			saved := p.Send(graphtest.Mutation("updateView", "view { query "+fmt.Sprintf(list, "")+" }"), vars{"input": vars{"id": view, "filter": filter}})
			agrees(saved, "data.updateView.view.issues", filter)
			finds(vars{"query": saved.Get("data.updateView.view.query").Str})
		}
	}
	for _, c := range claims {
		check(t, c)
	}
	rapid.Check(t, func(t *rapid.T) { check(t, combine(t, claims, 3)) })
}
