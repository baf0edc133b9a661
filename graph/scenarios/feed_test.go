package scenarios

import (
	"cmp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

const feedEntry = "id kind createdAt actor { subject } issue { key priority project { key } }"

// feed pages through the activity feed, and returns the ids of its entries.
func (p project) feed(size int, filter vars) []string {
	ids, args := []string{}, vars{"first": size, "filter": filter}
	for {
		page := p.Do(`query($filter: ActivityFilter, $first: Int, $after: String) { activity(filter: $filter, first: $first, after: $after) {
			totalCount nodes { id } pageInfo { hasNextPage endCursor } } }`, args).Get("activity")
		if ids = append(ids, texts(page.Get("nodes.#.id"))...); !page.Get("pageInfo.hasNextPage").Bool() {
			require.Len(p.T, ids, int(page.Get("totalCount").Int()))
			return ids
		}
		args["after"] = page.Get("pageInfo.endCursor").Str
	}
}

func TestTheFeedIsTheIssuesHistoriesMergedUnderAnyFilter(t *testing.T) {
	p := newProject(t)
	app, ana := p.sibling("APP"), p.as("ana", access.Member)
	keys := slices.Concat(p.fill(5, nil), app.fill(2, nil), p.elsewhere("ZOO").fill(1, nil))
	ana.Mutate("updateIssues", vars{"ids": keys[3:6], "patch": vars{"priority": "HIGH", "statusId": p.Statuses["Done"]}}, "__typename")
	ana.Mutate("createComment", vars{"issueId": keys[0], "body": "Hello"}, "__typename")
	p.do("transferIssue", vars{"id": keys[3], "projectId": app.ID})
	p.do("deleteIssue", vars{"id": keys[4]})

	var all []gjson.Result
	for _, i := range p.Do("{ issues { nodes { activity { nodes { " + feedEntry + " } } } } }").Get("issues.nodes").Array() {
		all = append(all, i.Get("activity.nodes").Array()...)
	}
	slices.SortFunc(all, func(a, b gjson.Result) int {
		return cmp.Or(b.Get("createdAt").Time().Compare(a.Get("createdAt").Time()), cmp.Compare(b.Get("id").Str, a.Get("id").Str))
	})
	require.Len(t, all, 13)

	rapid.Check(t, func(rt *rapid.T) {
		filter, issue, want := vars{}, vars{}, all
		some := func(path string, choices ...string) []string {
			if !rapid.Bool().Draw(rt, "by "+path) {
				return nil
			}
			chosen := rapid.SliceOfN(rapid.SampledFrom(choices), 0, 3).Draw(rt, path)
			want = store.Filter(want, func(a gjson.Result) bool { return slices.Contains(chosen, a.Get(path).Str) })
			return append([]string{}, chosen...)
		}
		filter["actor"] = vars{"in": some("actor.subject", "ana", "admin", "nobody")}
		filter["kind"] = some("kind", "CREATED", "STATUS_CHANGED", "COMMENTED", "TRANSFERRED", "DELETED")
		issue["project"] = vars{"in": some("issue.project.key", "WEB", "APP", "ZOO")}
		issue["priority"] = some("issue.priority", "NONE", "HIGH")
		if filter["issue"] = issue; rapid.Bool().Draw(rt, "by time") {
			since := rapid.SampledFrom(all).Draw(rt, "since").Get("createdAt")
			filter["createdAt"] = vars{"gte": since.Str}
			want = store.Filter(want, func(a gjson.Result) bool { return !a.Get("createdAt").Time().Before(since.Time()) })
		}
		require.Equal(rt, store.Map(want, func(a gjson.Result) string { return a.Get("id").Str }), p.feed(rapid.IntRange(3, 9).Draw(rt, "size"), filter))
	})

	assert.EqualValues(t, 12, ana.Do("{ activity { totalCount } }").Get("activity.totalCount").Int(), "one entry is in another space")
	refusal := p.Fails(fault.InvalidInput, `{ activity(filter: {issue: {customField: {fieldId: "none"}}}) { totalCount } }`)
	assert.Equal(t, "filter.issue.customField.fieldId", refusal.Get("extensions.field").Str)
}
