package main

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/storetest"
)

func changeCursor(api *servertest.Client) string {
	return api.Must(`{ project(id: "WEB") { changeCursor } }`, nil).Get("project.changeCursor").String()
}

// subscribe follows the project's changes over a WebSocket. next answers a message, or why the socket closed.
func subscribe(t *testing.T, api *servertest.Client, after string) (next func() (gjson.Result, error)) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	socket, _, err := websocket.Dial(ctx, api.URL, &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}}) //nolint:bodyclose // The socket owns it.
	require.NoError(t, err)
	t.Cleanup(func() { _ = socket.CloseNow() })
	next = func() (gjson.Result, error) {
		_, message, err := socket.Read(ctx)
		return gjson.ParseBytes(message), err
	}
	require.NoError(t, wsjson.Write(ctx, socket, vars{"type": "connection_init", "payload": vars{"Authorization": api.Header.Get("Authorization")}}))
	ack, err := next()
	require.NoError(t, err)
	require.Equal(t, "connection_ack", ack.Get("type").String())
	require.NoError(t, wsjson.Write(ctx, socket, vars{"type": "subscribe", "id": "1", "payload": vars{
		"query":     `subscription ($after: String) { change: projectChanges(projectId: "WEB", after: $after) { cursor issue { key } } }`,
		"variables": vars{"after": after},
	}}))
	return next
}

func TestAfterSIGTERMASubscriberResumesOnAnotherServer(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	leaving := serveOn(t, url)
	staying := admin(t, serveOn(t, url))
	fill(staying, 0)
	next := subscribe(t, admin(t, leaving), changeCursor(staying))
	staying.Must(createIssue, nil)
	first, err := next()
	require.NoError(t, err)
	require.Equal(t, "WEB-1", first.Get("payload.data.change.issue.key").String())

	// Neither a complete message nor a normal closure, after which a client would not come back.
	closed := make(chan error)
	go func() { _, err := next(); closed <- err }()
	leaving.Stop()
	assert.Contains(t, []websocket.StatusCode{websocket.StatusGoingAway, websocket.StatusServiceRestart}, websocket.CloseStatus(<-closed))
	assert.NotContains(t, leaving.Stderr(), "level=WARN")

	staying.Must(createIssue, nil)
	second, err := subscribe(t, staying, first.Get("payload.data.change.cursor").String())()
	require.NoError(t, err)
	assert.Equal(t, "WEB-2", second.Get("payload.data.change.issue.key").String())
}

func TestACursorFromAfterTheBackupExpires(t *testing.T) {
	t.Parallel()
	url, file := storetest.URL(t), filepath.Join(t.TempDir(), "docket.dump")
	server := serveOn(t, url)
	api := admin(t, server)
	fill(api, 2)
	before := changeCursor(api)
	servertest.Run(t, "backup", "--database-url", url, file)
	api.Must(createIssue, nil)
	after := changeCursor(api)
	server.Stop()
	connect(t, url).await("NOT EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'docket')")
	servertest.Run(t, "restore", "--database-url", url, "--replace", file)

	api = admin(t, serveOn(t, url))
	const changes = `query ($after: String!) { project(id: "WEB") { changes(after: $after) { nodes { issue { key } } } } }`
	// Both while the log is short of the cursor, and once other changes have taken its place.
	for range 3 {
		assert.Equal(t, "CURSOR_EXPIRED", api.Try(changes, vars{"after": after}).Code())
		api.Must(createIssue, nil)
	}
	refusal, err := subscribe(t, api, after)()
	require.NoError(t, err)
	assert.Contains(t, refusal.Raw, "CURSOR_EXPIRED")
	assert.JSONEq(t, `["WEB-3", "WEB-4", "WEB-5"]`, api.Must(changes, vars{"after": before}).Get("project.changes.nodes.#.issue.key").Raw)
}
