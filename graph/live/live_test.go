package live_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type vars = graphtest.Vars

const (
	fields  = `cursor kind issueId actor { name } issue { key title version rank status { name } }`
	follow  = `subscription($id: ID!, $after: String) { projectChanges(projectId: $id, after: $after) { ` + fields + ` } }`
	polling = `query($id: ID!, $after: String!, $first: Int = 250) { project(id: $id) {
		changes(after: $after, first: $first) { nodes { ` + fields + ` } edges { cursor } pageInfo { endCursor hasNextPage } } } }`
)

// board is a project on a listening server.
type board struct {
	*graphtest.Project
	url string
}

func newBoard(t *testing.T, configure ...func(*api.Options)) board {
	t.Parallel()
	p := graphtest.New(t, configure...).NewProject("WEB")
	return board{p, p.Listen()}
}

func (b board) cursor() string {
	return b.Do(`query($id: ID!) { project(id: $id) { changeCursor } }`, vars{"id": b.ID}).Get("project.changeCursor").Str
}

func (b board) connect(actor *access.Actor) *graphtest.Socket {
	return graphtest.Connect(b.T, b.url, b.As(actor).Authorization())
}

// follow subscribes after a cursor, or with nil from now on.
func (b board) follow(after any) *graphtest.Socket {
	s := b.connect(b.Actor)
	if s.Subscribe(follow, vars{"id": b.ID, "after": after}); after == nil {
		s.Sync()
	}
	return s
}

func (b board) poll(after string) gjson.Result {
	return b.Do(polling, vars{"id": b.ID, "after": after}).Get("project.changes")
}

func (b board) rename(key, title string) {
	b.Mutate("updateIssue", vars{"id": key, "patch": vars{"title": title}}, "__typename")
}

func (b board) exec(statement string, args ...any) {
	_, err := store.AcrossTenants(b.T.Context(), b.DB, func(tx *store.Tx) (any, error) {
		return nil, tx.Exec(b.T.Context(), store.SQL(statement, args...))
	})
	require.NoError(b.T, err)
}

func viewer(subject string, spaces ...string) *access.Actor {
	actor := &access.Actor{Tenant: "acme", Subject: subject, Spaces: access.Grants{}}
	for _, space := range spaces {
		actor.Spaces[space] = access.Viewer
	}
	return actor
}

func TestEachCommittedChangeIsInTheStreamAndInTheLogOnce(t *testing.T) {
	b := newBoard(t)
	b.NewProjectIn(b.Space, "OPS")
	start, s := b.cursor(), b.follow(nil)
	var streamed []string
	expect := func(kind string, keys ...string) {
		t.Helper()
		var got []string
		for range keys {
			c := s.Change()
			assert.Equal(t, kind, c.Get("kind").Str)
			assert.Equal(t, "Test Admin", c.Get("actor.name").Str)
			got, streamed = append(got, c.Get("issue.key").Str), append(streamed, c.Get("cursor").Str)
		}
		assert.ElementsMatch(t, keys, got, kind)
	}

	epic := b.NewIssue("Epic", vars{"typeId": b.Types["Epic"]})
	expect("ISSUE_CREATED", epic)
	other := b.NewIssue("Other")
	expect("ISSUE_CREATED", other)
	b.Refused(fault.InvalidInput, "createIssues", vars{"issues": []vars{{"projectId": b.ID, "title": "Kept?"}, {"projectId": b.ID, "title": " "}}})
	b.Mutate("updateIssue", vars{"id": other, "patch": vars{}}, "__typename")
	b.Mutate("updateIssue", vars{"id": other, "patch": vars{"parentId": epic}}, "__typename")
	expect("ISSUE_UPDATED", other)
	b.Mutate("moveIssue", vars{"id": other, "columnId": b.Columns["Done"]}, "__typename")
	expect("ISSUE_MOVED", other)
	b.Mutate("createComment", vars{"issueId": other, "body": "Hello"}, "__typename")
	expect("COMMENTS_CHANGED", other)
	b.Mutate("linkIssues", vars{"sourceId": epic, "targetId": other, "typeId": b.LinkTypes["blocks"]}, "__typename")
	expect("ISSUE_UPDATED", epic, other)
	b.Mutate("deleteIssue", vars{"id": epic}, "__typename")
	expect("ISSUE_DELETED", "", "")
	b.Mutate("restoreIssue", vars{"id": epic}, "__typename")
	expect("ISSUE_RESTORED", epic, other)
	b.Mutate("transferIssue", vars{"id": epic, "projectId": "OPS"}, "__typename")
	expect("ISSUE_TRANSFERRED", "", "")
	b.Mutate("updateBoard", vars{"id": b.Board, "name": "Renamed"}, "__typename")
	expect("CATALOG_CHANGED", "")

	logged := b.poll(start)
	assert.Equal(t, streamed, graphtest.Strings(logged.Get("nodes.#.cursor")))
	assert.Equal(t, streamed, graphtest.Strings(logged.Get("edges.#.cursor")))
	assert.Empty(t, graphtest.Strings(logged.Get("nodes.#.issue.key")), "both issues are in another project now")
	assert.Equal(t, b.cursor(), logged.Get("pageInfo.endCursor").Str)
}

func TestTheFarEndOfALinkHearsOfTheTrashInItsOwnProject(t *testing.T) {
	b := newBoard(t)
	blocked, blocker := b.NewIssue("Blocked"), b.NewProjectIn(b.Space, "OPS").NewIssue("Blocker")
	b.Mutate("linkIssues", vars{"sourceId": blocker, "targetId": blocked, "typeId": b.LinkTypes["blocks"]}, "__typename")
	s := b.connect(b.Actor)
	s.Subscribe(`subscription { projectChanges(projectId: "WEB") { kind issue { links { issue { key } } } } }`, nil)
	s.Sync()
	b.Mutate("deleteIssue", vars{"id": blocker}, "__typename")
	assert.JSONEq(t, `{"kind": "ISSUE_UPDATED", "issue": {"links": []}}`, s.Change().Raw)
	b.Mutate("restoreIssue", vars{"id": blocker}, "__typename")
	assert.JSONEq(t, `{"kind": "ISSUE_UPDATED", "issue": {"links": [{"issue": {"key": "OPS-1"}}]}}`, s.Change().Raw)
}

func TestPollingWalksTheLogAndAnEmptyPageKeepsItsPlace(t *testing.T) {
	b := newBoard(t)
	after := b.cursor()
	want := []string{b.NewIssue("A"), b.NewIssue("B"), b.NewIssue("C")}
	var got []string
	for more := true; more; {
		page := b.Do(polling, vars{"id": "web", "after": after, "first": 2}).Get("project.changes")
		got = append(got, graphtest.Strings(page.Get("nodes.#.issue.key"))...)
		after, more = page.Get("pageInfo.endCursor").Str, page.Get("pageInfo.hasNextPage").Bool()
	}
	assert.Equal(t, want, got)
	assert.JSONEq(t, `{"nodes": [], "edges": [], "pageInfo": {"endCursor": "`+after+`", "hasNextPage": false}}`, b.poll(after).Raw)
	b.Fails(fault.LimitExceeded, polling, vars{"id": b.ID, "after": after, "first": 251})
}

func TestACursorServesOnlyItsOwnProject(t *testing.T) {
	b := newBoard(t)
	foreign := board{Project: b.NewProjectIn(b.Space, "OPS")}.cursor()
	for _, after := range []string{foreign, "", "nonsense", foreign + "AAAA"} {
		assert.Equal(t, "after", b.follow(after).Fails(fault.InvalidInput).Get("extensions.field").Str)
		b.Fails(fault.InvalidInput, polling, vars{"id": b.ID, "after": after})
	}
	both := b.Send(`query($space: ID!, $after: String!) { space(id: $space) { projects { nodes { changes(after: $after) { nodes { kind } } } } } }`,
		vars{"space": b.Space, "after": foreign})
	assert.JSONEq(t, `[{"changes": {"nodes": []}}, {"changes": null}]`, both.Get("data.space.projects.nodes").Raw)
}

func TestAnotherTenantOrSpaceCannotFollow(t *testing.T) {
	b := newBoard(t)
	after := b.cursor()
	b.NewIssue("Secret")
	b.follow(after).Change() // The view is open, with the change at hand.
	stranger := access.System("globex")
	stranger.Subject = "admin"
	for _, actor := range []*access.Actor{stranger, viewer("neighbour", store.NewID().String())} {
		s := b.connect(actor)
		s.Subscribe(follow, vars{"id": b.ID, "after": after})
		s.Fails(fault.NotFound)
		assert.JSONEq(t, `{"project": null}`, b.As(actor).Do(polling, vars{"id": b.ID, "after": after}).Raw)
	}
}

func TestADeletedProjectEndsItsStreamsOnEveryServer(t *testing.T) {
	here, there := twoServers(t)
	streams := []*graphtest.Socket{here.follow(nil), there.follow(nil)}
	here.Mutate("deleteProject", vars{"id": here.ID}, "__typename")
	for _, s := range streams {
		s.Fails(fault.NotFound)
	}
}

func TestAnErrorBeneathAChangeComesWithItAndTheStreamGoesOn(t *testing.T) {
	b := newBoard(t)
	after := b.cursor()
	b.Mutate("updateBoard", vars{"id": b.Board, "name": "Renamed"}, "__typename")
	b.NewIssue("A")
	b.NewIssue("B")
	s := b.connect(b.Actor)
	s.Subscribe(`subscription($after: String) { ...Root } fragment Root on Subscription {
		c: projectChanges(projectId: "WEB", after: $after) { kind issue { comments(first: -1) { totalCount } } } }`, vars{"after": after})
	assert.JSONEq(t, `{"data": {"c": {"kind": "CATALOG_CHANGED", "issue": null}}}`, s.Expect("next").Get("payload").Raw)
	for range 2 {
		payload := s.Expect("next").Get("payload")
		assert.JSONEq(t, `{"c": {"kind": "ISSUE_CREATED", "issue": null}}`, payload.Get("data").Raw)
		assert.JSONEq(t, `[["c", "issue", "comments"]]`, payload.Get("errors.#.path").Raw)
		assert.Equal(t, "INVALID_INPUT", payload.Get("errors.0.extensions.code").Str)
	}
}

func TestASubscriptionThatSelectsNothingIsRefused(t *testing.T) {
	b := newBoard(t)
	s := b.connect(b.Actor)
	s.Subscribe(`subscription { projectChanges(projectId: "WEB") @skip(if: true) { kind } }`, nil)
	s.Fails(fault.InvalidInput)
}

func TestAStreamOutlastsTheRequestTimeoutAndLostConnectionsToTheDatabase(t *testing.T) {
	const timeout = time.Second
	here, there := twoServers(t, func(o *api.Options) { o.RequestTimeout = timeout })
	s := here.follow(nil)
	time.Sleep(timeout)
	there.exec("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = current_database() AND usename = current_user AND pid <> pg_backend_pid()")
	require.Eventually(t, func() bool {
		return !there.Send(graphtest.Mutation("createIssue", "__typename"), vars{"input": vars{"projectId": "WEB", "title": "A"}}).Get("errors").Exists()
	}, time.Minute, 10*time.Millisecond)
	assert.Equal(t, "A", s.Change().Get("issue.title").Str)
}

// twoServers returns one project on two servers that share only their database.
func twoServers(t *testing.T, configure ...func(*api.Options)) (here, there board) {
	t.Parallel()
	url := storetest.URL(t)
	first := graphtest.On(t, storetest.Open(t, url), configure...).NewProject("WEB")
	second := *first
	second.Client = graphtest.On(t, storetest.Open(t, url))
	return board{first, first.Listen()}, board{&second, second.Listen()}
}
