package connector_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/connector/connectortest"
	"github.com/docket/docket/server"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type vars = servertest.Vars

const (
	trackerSecret = "a secret for credentials, of at least 32 bytes"
	webhookSecret = "a secret for webhooks"
	// With never as its poll, a follower reads only when something wakes it.
	often, never = 40 * time.Millisecond, time.Hour
)

// world is a server whose workspace "ops" is bound to a tracker behind a proxy.
type world struct {
	*servertest.Client
	t        *testing.T
	database string
	server   *servertest.Server
	kind     string
	site     connectortest.Site
	proxy    *connectortest.Proxy
}

func start(t *testing.T, poll time.Duration, adjust ...func(*server.Config)) *world {
	t.Helper()
	w := &world{t: t, database: storetest.URL(t)}
	w.server = w.join(poll, adjust...)
	w.Client = w.server.As(t, servertest.Admin("acme"))
	return w
}

// join starts another server on the same database.
func (w *world) join(poll time.Duration, adjust ...func(*server.Config)) *servertest.Server {
	return servertest.Start(w.t, append([]func(*server.Config){func(c *server.Config) {
		c.DatabaseURL, c.DatabaseConnections = w.database, 6
		c.TrackerSecret, c.TrackerPoll, c.TrackerAllowedHosts = trackerSecret, poll, []string{connectortest.Loopback}
		c.IssueURL = "https://portal.example/issues/{key}"
	}}, adjust...)...)
}

func (w *world) gitea() connectortest.Forge {
	site, person := connectortest.Gitea(w.t)
	w.connect("GITEA", site)
	return person
}

func (w *world) gitHub() *connectortest.FakeGitHub {
	site, fake := connectortest.GitHub(w.t)
	w.connect("GITHUB", site)
	return fake
}

func (w *world) plane() *connectortest.FakePlane {
	site, fake := connectortest.Plane(w.t)
	w.connect("PLANE", site)
	return fake
}

func (w *world) docket() { w.connect("DOCKET", connectortest.Docket(w.t, w.server.DB(), "acme")) }

var trackers = map[string]func(*world){
	"DOCKET": (*world).docket,
	"GITEA":  func(w *world) { w.gitea() },
	"GITHUB": func(w *world) { w.gitHub() },
	"PLANE":  func(w *world) { w.plane() },
}

// connect binds "ops", and waits for the first read.
func (w *world) connect(kind string, site connectortest.Site) {
	w.t.Helper()
	w.kind, w.site = kind, site
	if kind != "DOCKET" {
		w.proxy = connectortest.NewProxy(w.t, site)
		w.ok(w.credentials(nil))
	}
	w.ok(w.bind("ops", site.Project))
	w.await("the first read", "reading.readAt")
}

func (w *world) mutate(field, selection string, input vars, more ...vars) servertest.Answer {
	w.t.Helper()
	for _, m := range more {
		maps.Copy(input, m)
	}
	return w.Try(mutation(field, selection), vars{"input": input})
}

func mutation(field, selection string) string {
	input := strings.ToUpper(field[:1]) + field[1:] + "Input"
	return fmt.Sprintf("mutation($input: %s!) { it: %s(input: $input) { %s } }", input, field, selection)
}

// ok returns the payload of a mutation that must have succeeded.
func (w *world) ok(answer servertest.Answer) gjson.Result {
	w.t.Helper()
	require.Empty(w.t, answer.Code(), answer.Raw)
	return answer.Get("data.it")
}

func (w *world) refused(code string, answer servertest.Answer) gjson.Result {
	w.t.Helper()
	require.Equal(w.t, code, answer.Code(), answer.Raw)
	return answer.Get("errors.0")
}

func (w *world) credentials(change vars) servertest.Answer {
	return w.mutate("setTrackerCredentials", "tracker webhookUrl", vars{
		"tracker": w.kind, "baseUrl": w.proxy.URL, "token": w.site.Account.Token, "webhookSecret": webhookSecret, "workspaceSlug": "acme",
	}, change)
}

func (w *world) bind(workspace, project string) servertest.Answer {
	return w.mutate("bindTracker", "workspace { id }", vars{"workspaceId": workspace, "tracker": w.kind, "project": project, "labels": []string{"automation"}})
}

func (w *world) enable(enabled bool) {
	w.ok(w.mutate("setTrackerEnabled", "workspace { id }", vars{"workspaceId": "ops", "enabled": enabled}))
}

const itemFields = "item { id key itemId number name link deleted chains }"

func filing(key, chain string) vars {
	return vars{"workspaceId": "ops", "key": key, "chain": chain, "title": "About " + key}
}

func (w *world) file(key, chain string, more ...vars) servertest.Answer {
	return w.mutate("fileTrackerItem", "created "+itemFields, filing(key, chain), more...)
}

// filed files a key, and returns the tracker's id for its item.
func (w *world) filed(key string) string {
	w.t.Helper()
	return w.ok(w.file(key, "run-1")).Get("item.itemId").String()
}

func (w *world) comment(itemKey, key, chain string) servertest.Answer {
	return w.mutate("commentOnTrackerItem", itemFields, vars{"workspaceId": "ops", "itemKey": itemKey, "key": key, "chain": chain, "body": "Seen by " + chain})
}

func (w *world) update(itemKey string, values vars) servertest.Answer {
	return w.mutate("updateTrackerItem", itemFields, vars{"workspaceId": "ops", "itemKey": itemKey}, values)
}

func (w *world) status() gjson.Result {
	w.t.Helper()
	return w.Must(`{ workspace(id: "ops") { trackerStatus {
		tracker integrationKey enabled binding { tracker project labels } reading { project cursorAt sweptAt readAt }
		lastError lastErrorAt webhookUrl filedCount writes { itemId name link count } writeCap writeCapWindowSeconds
		deadLetters { totalCount nodes { eventId itemId error payload } } } } }`, nil).Get("workspace.trackerStatus")
}

// await waits until a path of the status has a value, and returns it.
func (w *world) await(what, path string) (value gjson.Result) {
	w.t.Helper()
	servertest.Eventually(w.t, what, func() bool {
		value = w.status().Get(path)
		return value.Type != gjson.Null
	})
	return value
}

// read wakes the follower, and waits for a whole read that started after this call.
func (w *world) read(sweep bool) {
	w.t.Helper()
	for range 2 {
		before := w.status().Get("reading.readAt").String()
		w.sql(`UPDATE tracker_follower SET due_at = now(), sweep_asked_at = CASE WHEN ? THEN now() ELSE sweep_asked_at END`, sweep)
		servertest.Eventually(w.t, "a read", func() bool { return w.status().Get("reading.readAt").String() != before })
	}
}

// events returns a workspace's events, each as its kind and then whichever it has of key, field, from and to.
func (w *world) events(workspace string) (events []string) {
	w.t.Helper()
	for _, event := range w.Must(`query($id: ID!) { workspace(id: $id) { trackerEvents(first: 250) { nodes { kind key field from to } } } }`,
		vars{"id": workspace}).Get("workspace.trackerEvents.nodes").Array() {
		words := store.Map(event.Get("@values").Array(), gjson.Result.String)
		events = append(events, strings.Join(store.Filter(words, func(word string) bool { return word != "" }), " | "))
	}
	return events
}

// sql reaches past the API, mostly to let time pass.
func (w *world) sql(statement string, args ...any) {
	w.t.Helper()
	_, err := store.Write(w.t.Context(), w.server.DB(), access.System("acme"), func(tx *store.Tx) (struct{}, error) {
		return struct{}{}, tx.Exec(w.t.Context(), store.SQL(statement, args...))
	})
	require.NoError(w.t, err)
}

func (w *world) expireClaims() { w.sql("UPDATE tracker_claim SET held_until = now()") }

// titles returns what the tracker itself holds.
func (w *world) titles() (titles []string) {
	for _, item := range connectortest.Changed(w.t, w.site.Open(w.t), time.Time{}) {
		titles = append(titles, item.Fields["title"])
	}
	return titles
}

func (w *world) comments(itemID string) int {
	comments, err := w.site.Open(w.t).Comments(w.t.Context(), itemID)
	require.NoError(w.t, err)
	return len(comments)
}
