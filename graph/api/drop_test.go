package api_test

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/server/servertest"
)

func TestStalledClientsOfEveryTransportGiveWayToARequestThatNeedsTheirMemory(t *testing.T) {
	p := newPressed(t)
	const issues, query = 12, `{ issues { nodes { description } } }`
	for range issues {
		p.NewIssue("Long", vars{"description": longText})
	}
	server := httptest.NewUnstartedServer(p.Handler)
	// Or the kernel would take whole answers in the clients' place.
	server.Config.ConnState = func(conn net.Conn, _ http.ConnState) { _ = conn.(*net.TCPConn).SetWriteBuffer(4 << 10) }
	server.Start()
	t.Cleanup(server.Close)

	var bodies []io.Reader
	for _, accept := range []string{"application/json", "text/event-stream"} {
		r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"?query="+url.QueryEscape(query), http.NoBody)
		require.NoError(t, err)
		r.Header = http.Header{"Accept": {accept}, "Accept-Encoding": {"identity"}, "Authorization": {p.Authorization()}}
		response, err := server.Client().Do(r)
		require.NoError(t, err)
		defer response.Body.Close()
		bodies = append(bodies, response.Body)
	}
	socket := graphtest.Connect(t, server.URL, p.Authorization())
	socket.Subscribe(query, nil)
	_, message, err := socket.Conn.Reader(t.Context())
	require.NoError(t, err)
	servertest.Eventually(t, "three answers to be held", func() bool { return p.memory.Stat().Used > 3*issues*len(longText) })

	p.fill()()
	for _, body := range append(bodies, message) {
		_, err := io.Copy(io.Discard, body)
		assert.Error(t, err)
	}
}
