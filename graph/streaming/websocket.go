package streaming

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/coder/websocket"

	"github.com/docket/docket/graph/overhttp"
	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
)

const (
	subprotocol = "graphql-transport-ws"
	initTimeout = 10 * time.Second
	// maxInitBytes bounds a message from a client that has not signed in. It has room for the longest token.
	maxInitBytes = 128 << 10
)

// The close codes of graphql-transport-ws.
const (
	closeBadMessage     websocket.StatusCode = 4400
	closeUnauthorized   websocket.StatusCode = 4401
	closeForbidden      websocket.StatusCode = 4403
	closeBadSubprotocol websocket.StatusCode = 4406
	closeInitTimeout    websocket.StatusCode = 4408
	closeIDInUse        websocket.StatusCode = 4409
	closeSecondInit     websocket.StatusCode = 4429
	closeInternal       websocket.StatusCode = 4500
)

// WebSocket is a graphql.Transport for graphql-transport-ws. It signs its callers in itself.
type WebSocket struct {
	Options
	// SignIn returns a context for whoever an Authorization header stands for, which has been through WithExpiry.
	SignIn func(ctx context.Context, authorization string) (context.Context, error)
	// Origins are those whose pages may connect, beside the server's own.
	Origins []string
}

// Supports implements graphql.Transport.
func (WebSocket) Supports(r *http.Request) bool {
	return strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
}

// Do implements graphql.Transport.
func (t WebSocket) Do(w http.ResponseWriter, r *http.Request, exec graphql.GraphExecutor) {
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}, OriginPatterns: t.Origins})
	if err != nil {
		return // Accept has said why.
	}
	conn.SetReadLimit(maxInitBytes)
	ctx, cancel := context.WithCancel(r.Context())
	s := &socket{
		WebSocket: t, conn: conn, exec: exec, header: r.Header, cancel: cancel,
		memory: budget.From(r.Context()).Budget(), operations: map[string]*operation{}, requests: make(chan struct{}, maxRequests),
	}
	s.sender = s.memory.Sender(func() { s.abandon() })
	defer s.running.Wait()
	defer s.close(websocket.StatusNormalClosure, "")
	if conn.Subprotocol() != subprotocol {
		s.close(closeBadSubprotocol, "Ask for the subprotocol "+subprotocol+".")
		return
	}
	s.deadline = time.AfterFunc(initTimeout, func() { s.close(closeInitTimeout, "Send connection_init first.") })
	defer func() { s.deadline.Stop() }()
	s.running.Go(func() { s.tend(ctx) })
	s.listen(ctx)
}

// socket is one connection.
type socket struct {
	WebSocket
	conn   *websocket.Conn
	exec   graphql.GraphExecutor
	header http.Header
	memory *budget.Budget

	// sending lets one message at a time be framed and written. abandon ends that write, and with it the connection.
	sending sync.Mutex
	sender  *budget.Sender
	abandon context.CancelFunc

	// deadline closes the socket: at first for want of connection_init, and then when the token expires.
	deadline *time.Timer
	cancel   context.CancelFunc
	closing  sync.Once
	running  sync.WaitGroup
	// requests has a slot for each query or mutation that may run at once.
	requests chan struct{}

	mu         sync.Mutex
	operations map[string]*operation
}

// listen handles the client's messages in their order, until the socket closes.
func (s *socket) listen(ctx context.Context) {
	var caller context.Context
	for ctx.Err() == nil {
		m, ok := s.receive(cmp.Or(caller, ctx))
		if !ok {
			return
		}
		switch {
		case m.Type == "connection_init" && caller != nil:
			s.close(closeSecondInit, "Send connection_init only once.")
		case m.Type == "connection_init":
			caller = s.signIn(ctx, m.Payload)
		case m.Type == "ping":
			s.send([]byte(`{"type":"pong"}`))
		case m.Type == "pong":
		case m.Type != "subscribe" && m.Type != "complete" || m.ID == "":
			s.close(closeBadMessage, "The message has no type that a client may send, or it needs an id.")
		case caller == nil:
			s.close(closeUnauthorized, "Send connection_init first.")
		case m.Type == "subscribe":
			s.subscribe(m)
			continue
		default:
			s.end(m.ID, nil)
		}
		m.account.Close()
	}
}

// signIn returns the caller's context, or closes the socket.
func (s *socket) signIn(ctx context.Context, payload json.RawMessage) context.Context {
	// A client that is no browser may have sent the header itself.
	init := struct{ Authorization string }{s.header.Get("Authorization")}
	_ = json.Unmarshal(payload, &init) // Any other payload holds no token.
	caller, err := s.SignIn(ctx, init.Authorization)
	switch fault.CodeOf(err) {
	case "":
		s.deadline.Stop()
		s.deadline = time.AfterFunc(untilExpiry(caller), func() { s.close(closeForbidden, errExpired.Message) })
		s.conn.SetReadLimit(overhttp.MaxBodyBytes)
		s.send([]byte(`{"type":"connection_ack"}`))
	case fault.Unavailable:
		s.close(websocket.StatusTryAgainLater, err.Error())
	case fault.Internal:
		s.fail(ctx, err)
	default:
		s.close(closeForbidden, err.Error())
	}
	return caller
}

// tend keeps a quiet socket open, and closes it once its client is gone or the server is going.
func (s *socket) tend(ctx context.Context) {
	for {
		select {
		case <-time.After(heartbeat):
			s.running.Go(s.ping)
		case <-s.Shutdown:
			s.close(websocket.StatusGoingAway, "The server is shutting down. Connect again.")
			return
		case <-ctx.Done():
			return
		}
	}
}

func (s *socket) ping() {
	// The pong waits behind all that the client has yet to read.
	ctx, cancel := context.WithTimeout(context.Background(), 4*s.writeTimeout())
	defer cancel()
	if s.conn.Ping(ctx) != nil {
		s.close(websocket.StatusGoingAway, "The client answered no ping.")
	}
}

// close ends every operation with no word of its own, so that the client resumes them on its next socket.
func (s *socket) close(code websocket.StatusCode, reason string) {
	s.closing.Do(func() {
		s.cancel()
		const maxReason = 123 // What a control frame has room for.
		_ = s.conn.Close(code, strings.ToValidUTF8(reason[:min(len(reason), maxReason)], ""))
	})
}
