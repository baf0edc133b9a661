package server

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/testserver"
	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/overhttp"
	"github.com/docket/docket/graph/streaming"
	"github.com/docket/docket/server/telemetry"
)

// pipes is a listener without sockets, so that synctest can move its clock.
type pipes chan net.Conn

func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error   { close(p); return nil }

func (p pipes) Accept() (net.Conn, error) {
	if conn, ok := <-p; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

// servePipes serves handler until the test ends, and returns how to connect to it.
func servePipes(t *testing.T, handler http.Handler) (dial func() net.Conn) {
	t.Helper()
	listener := make(pipes)
	web := new(Server).serve(t.Context(), listener, handler)
	t.Cleanup(func() { _ = web.Close() })
	return func() net.Conn {
		client, server := net.Pipe()
		listener <- server
		return client
	}
}

func TestAStalledClientLosesItsConnectionOnAnyRoute(t *testing.T) {
	for name, request := range map[string]string{
		"a body that is neither wanted nor sent": "POST / HTTP/1.1\r\nHost: docket\r\nContent-Length: 9\r\n\r\n",
		"an answer that is not read":             "GET / HTTP/1.1\r\nHost: docket\r\n\r\n",
	} {
		synctest.Test(t, func(t *testing.T) {
			client := servePipes(t, http.NotFoundHandler())()
			_, err := io.WriteString(client, request)
			require.NoError(t, err)
			time.Sleep(overhttp.TransferTime + time.Second)
			_, err = io.WriteString(client, "123456789")
			assert.ErrorIs(t, err, io.ErrClosedPipe, name)
		})
	}
}

// slowAPI serves the real transports, with operations that give their first answer long after a transfer must have ended.
func slowAPI(t *testing.T) *http.Client {
	t.Helper()
	signIn := func(ctx context.Context, _ string) (context.Context, error) {
		return streaming.WithExpiry(ctx, time.Now().Add(time.Hour)), nil
	}
	api := testserver.New()
	api.AddTransport(streaming.WebSocket{SignIn: signIn})
	api.AddTransport(streaming.SSE{})
	api.AddTransport(overhttp.Transport{})
	api.AroundResponses(func(ctx context.Context, _ graphql.ResponseHandler) *graphql.Response {
		// Between two heartbeats: a pipe has no buffer, so two ends that write at once would wait for each other.
		if !sleep(ctx, 2*overhttp.TransferTime+time.Second) {
			return nil
		}
		return &graphql.Response{Data: []byte(`{"name":"late"}`)}
	})
	routes := http.NewServeMux()
	routes.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		ctx, _ := signIn(r.Context(), "")
		api.ServeHTTP(w, r.WithContext(ctx))
	})
	dial := servePipes(t, telemetry.Requests(routes))
	return &http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return dial(), nil }}}
}

func TestSlowAnswersAndEventStreamsOutliveTheTransferTime(t *testing.T) {
	for accept, query := range map[string]string{"application/json": "{name}", "text/event-stream": "subscription{name}"} {
		for method, body := range map[string]string{http.MethodGet: "", http.MethodPost: `{"query": "` + query + `"}`} {
			synctest.Test(t, func(t *testing.T) {
				request, err := http.NewRequestWithContext(t.Context(), method, "http://docket/?query="+query, strings.NewReader(body))
				require.NoError(t, err)
				request.Header = http.Header{"Accept": {accept}, "Content-Type": {"application/json"}}
				response, err := slowAPI(t).Do(request)
				require.NoError(t, err, "%s %s", method, accept)
				defer response.Body.Close()
				lines := bufio.NewScanner(response.Body)
				for lines.Scan() && !strings.Contains(lines.Text(), "{") { //nolint:revive // Passes over the heartbeats.
				}
				assert.Contains(t, lines.Text(), `{"data":{"name":"late"}}`, "%s %s", method, accept)
			})
		}
	}
}

func TestASocketOutlivesTheTransferTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options := &websocket.DialOptions{HTTPClient: slowAPI(t), Subprotocols: []string{"graphql-transport-ws"}}
		socket, _, err := websocket.Dial(t.Context(), "http://docket", options) //nolint:bodyclose // The socket owns it.
		require.NoError(t, err)
		defer func() { _ = socket.CloseNow() }()
		for _, turn := range [][2]string{
			{`{"type":"connection_init"}`, "connection_ack"},
			{`{"type":"subscribe","id":"1","payload":{"query":"subscription{name}"}}`, `{"data":{"name":"late"}}`},
			{`{"type":"ping"}`, "pong"},
		} {
			require.NoError(t, socket.Write(t.Context(), websocket.MessageText, []byte(turn[0])))
			_, answer, err := socket.Read(t.Context())
			require.NoError(t, err)
			assert.Contains(t, string(answer), turn[1])
		}
	})
}
