package graphtest

import (
	"context"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/store/fault"
)

// patience bounds the wait for a message that should come at once.
const patience = 30 * time.Second

// Listen serves the client's API on a port until the test ends, and returns its address.
func (c *Client) Listen() string {
	server := httptest.NewServer(c.Handler)
	c.T.Cleanup(server.Close)
	return server.URL
}

// Socket speaks graphql-transport-ws.
type Socket struct {
	T    testing.TB
	Conn *websocket.Conn
	ids  int
}

// Dial opens a socket, which has not signed in.
func Dial(t testing.TB, url string) *Socket {
	t.Helper()
	conn, _, err := websocket.Dial(t.Context(), url, &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}}) //nolint:bodyclose // The socket is the body.
	require.NoError(t, err)
	conn.SetReadLimit(-1)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return &Socket{T: t, Conn: conn}
}

// Connect opens a socket and signs in with an Authorization header.
func Connect(t testing.TB, url, authorization string) *Socket {
	t.Helper()
	s := Dial(t, url)
	s.Send(Vars{"type": "connection_init", "payload": Vars{"Authorization": authorization}})
	s.Expect("connection_ack")
	return s
}

// Send writes a message.
func (s *Socket) Send(message any) {
	s.T.Helper()
	require.NoError(s.T, wsjson.Write(s.T.Context(), s.Conn, message))
}

// Subscribe starts an operation and returns its id.
func (s *Socket) Subscribe(query string, vars Vars) string {
	s.T.Helper()
	s.ids++
	id := strconv.Itoa(s.ids)
	s.Send(Vars{"type": "subscribe", "id": id, "payload": Vars{"query": query, "variables": vars}})
	return id
}

// Sync waits until the server has handled all that was sent, and requires that it had nothing to say.
func (s *Socket) Sync() {
	s.T.Helper()
	s.Send(Vars{"type": "ping"})
	s.Expect("pong")
}

// Read returns the next message, or why the socket closed.
func (s *Socket) Read() (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(s.T.Context(), patience)
	defer cancel()
	_, text, err := s.Conn.Read(ctx)
	return gjson.ParseBytes(text), err
}

// Expect returns the next message, which must be of the given type.
func (s *Socket) Expect(kind string) gjson.Result {
	s.T.Helper()
	message, err := s.Read()
	require.NoError(s.T, err)
	require.Equal(s.T, kind, message.Get("type").Str, message.Raw)
	return message
}

// Change returns the next change, which must have no errors.
func (s *Socket) Change() gjson.Result {
	s.T.Helper()
	payload := s.Expect("next").Get("payload")
	require.Empty(s.T, payload.Get("errors").Raw)
	return payload.Get("data.projectChanges")
}

// Fails requires that the next message ends an operation with the given code, and returns its error.
func (s *Socket) Fails(code fault.Code) gjson.Result {
	s.T.Helper()
	refusal := s.Expect("error").Get("payload.0")
	require.Equal(s.T, string(code), refusal.Get("extensions.code").Str, refusal.Raw)
	return refusal
}

// Closes requires that the server closes the socket next, with the given code.
func (s *Socket) Closes(code websocket.StatusCode) {
	s.T.Helper()
	message, err := s.Read()
	require.Equal(s.T, code, websocket.CloseStatus(err), "%s %v", message.Raw, err)
}
