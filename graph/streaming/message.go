package streaming

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/coder/websocket"

	"github.com/docket/docket/graph/overhttp"
	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
)

// maxJoined is the size up to which a message is copied to be sent as one frame. A larger one goes in fragments.
const maxJoined = 16 << 10

type message struct {
	Type    string          `json:"type"`
	ID      string          `json:"id"`
	Payload json.RawMessage `json:"payload"`

	// ctx carries account, which holds the message's memory and then its operation's.
	ctx     context.Context
	account *budget.Account
}

// receive returns the next message, whose account the caller closes. It reports false once the socket has closed.
func (s *socket) receive(ctx context.Context) (m message, ok bool) {
	// A read that is cancelled would cut the connection before the client has heard why.
	_, r, err := s.conn.Reader(context.WithoutCancel(ctx))
	if err != nil {
		return m, false
	}
	m.ctx, m.account = s.memory.Open(ctx)
	spool := m.account.Spool()
	defer spool.Close()
	text, err := spool.Append(r)
	if err == nil {
		err = decode(m.ctx, text, &m)
	}
	switch fault.CodeOf(err) {
	case "":
		return m, true
	case fault.Internal: // The connection is broken.
	case fault.Unavailable:
		s.close(websocket.StatusTryAgainLater, err.Error())
	default:
		s.close(closeBadMessage, err.Error())
	}
	m.account.Close()
	return m, false
}

// decode leaves a small message out of the budget, so that a client can always sign in, answer a ping or end an operation.
func decode(ctx context.Context, spooled *io.SectionReader, m *message) error {
	if spooled.Size() >= budget.SpoolMemory {
		return overhttp.DecodeSpooled(ctx, "The message", spooled, m)
	}
	text, err := io.ReadAll(spooled)
	if err != nil {
		return err
	}
	return overhttp.Decode("The message", text, m)
}

// decodePayload puts the payload in the budget, unless decode has.
func (m message) decodePayload(into any) error {
	if m.account.Held() > 0 {
		return overhttp.Decode("The payload", m.Payload, into)
	}
	return overhttp.DecodeSpooled(m.ctx, "The payload", bytes.NewReader(m.Payload), into)
}

// send writes one message, and drops a client that does not take it in time.
func (s *socket) send(parts ...[]byte) {
	if s.write(parts) != nil {
		s.close(websocket.StatusGoingAway, "The client is too slow. Connect again.")
	}
}

func (s *socket) write(parts [][]byte) error {
	s.sending.Lock()
	defer s.sending.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), s.writeTimeout())
	defer cancel()
	s.abandon = cancel

	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if size <= maxJoined {
		return s.sender.Send(frameWriter{ctx, s.conn}, slices.Concat(parts...))
	}
	w, err := s.conn.Writer(ctx, websocket.MessageText)
	if err != nil {
		return err
	}
	if err := s.sender.Send(w, parts...); err != nil {
		return err
	}
	return w.Close()
}

// frameWriter sends each write as a whole message.
type frameWriter struct {
	ctx  context.Context
	conn *websocket.Conn
}

func (w frameWriter) Write(text []byte) (int, error) {
	return len(text), w.conn.Write(w.ctx, websocket.MessageText, text)
}
