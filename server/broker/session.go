package broker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/docket/docket/store/outbox"
)

var (
	errNacked     = errors.New("the broker refused the message: a queue that it is routed to is full or failing")
	errUnroutable = errors.New("the queue " + SearchQueue + " or its bindings are gone")
)

// session is one connection. Once anything has gone wrong with it, it is replaced and not repaired.
type session struct {
	// socket is kept because closing it is the only way to interrupt the client library.
	socket  net.Conn
	conn    *amqp.Connection
	blocked atomic.Bool
	// indexing says that the search queue was there when the session began.
	indexing bool

	channel *amqp.Channel
	returns chan amqp.Return
	closed  chan *amqp.Error
}

func dial(ctx context.Context, url string, search bool) (*session, error) {
	s := &session{}
	stop := func() bool { return true }
	defer func() { stop() }()

	properties := amqp.NewConnectionProperties()
	properties.SetClientConnectionName("docket relay")
	conn, err := amqp.DialConfig(url, amqp.Config{
		Properties: properties,
		Dial: func(network, address string) (net.Conn, error) {
			socket, err := new(net.Dialer).DialContext(ctx, network, address)
			if err == nil {
				s.socket, stop = socket, context.AfterFunc(ctx, func() { _ = socket.Close() })
			}
			return socket, err
		},
	})
	if err != nil {
		return nil, err
	}
	s.conn = conn

	blockings := conn.NotifyBlocked(make(chan amqp.Blocking, 1))
	go func() {
		for blocking := range blockings {
			s.blocked.Store(blocking.Active)
		}
	}()
	if s.indexing, err = declare(conn, search); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) close() {
	cut := time.AfterFunc(time.Second, func() { _ = s.socket.Close() })
	defer cut.Stop()
	_ = s.conn.Close()
	_ = s.socket.Close()
}

// publish returns why each message was refused, or nil for it.
func (s *session) publish(messages []*outbox.Message) ([]error, error) {
	refusals, err := s.send(messages)
	if code := codeOf(err); s.conn.IsClosed() || (code != amqp.PreconditionFailed && code != amqp.AccessRefused) {
		return refusals, err
	}
	if len(messages) == 1 {
		return []error{err}, nil
	}
	// The broker answers a message that is too large, or under a forbidden key, by closing the channel,
	// and does not say which it was. Halving finds it.
	refusals = nil
	for half := range slices.Chunk(messages, (len(messages)+1)/2) {
		some, err := s.publish(half)
		if err != nil {
			return nil, err
		}
		refusals = append(refusals, some...)
	}
	return refusals, nil
}

func (s *session) send(messages []*outbox.Message) ([]error, error) {
	if err := s.openChannel(); err != nil {
		return nil, err
	}
	confirms := make([]*amqp.DeferredConfirmation, len(messages))
	for i, m := range messages {
		// Only the search queue must exist. That nobody listens to another key is no fault.
		mandatory := s.indexing && slices.Contains(outbox.SearchKeys, m.Key)
		confirm, err := s.channel.PublishWithDeferredConfirm(Exchange, string(m.Key), mandatory, false, publishing(m))
		if err != nil {
			return nil, s.cause(err)
		}
		confirms[i] = confirm
	}

	refusals := make([]error, len(messages))
	for i, confirm := range confirms {
		if confirm.Wait() {
			continue
		}
		// A channel that closes fails its pending confirms in the same way as a refusal.
		if s.channel.IsClosed() {
			return nil, s.cause(amqp.ErrClosed)
		}
		refusals[i] = errNacked
	}
	// An unroutable message is confirmed too, after it has been returned.
	if len(s.returns) > 0 {
		return nil, errUnroutable
	}
	return refusals, nil
}

func (s *session) openChannel() error {
	if s.channel != nil && !s.channel.IsClosed() {
		return nil
	}
	channel, err := s.conn.Channel()
	if err != nil {
		return fmt.Errorf("open a channel: %w", err)
	}
	s.channel = channel
	// The library drops what a listener has no room for, so there is room for a whole batch.
	s.returns = channel.NotifyReturn(make(chan amqp.Return, outbox.MaxBatch))
	s.closed = channel.NotifyClose(make(chan *amqp.Error, 1))
	return channel.Confirm(false)
}

// cause returns the reason that the channel closed with, where there is one, and otherwise err.
func (s *session) cause(err error) error {
	if s.channel.IsClosed() {
		if reason := <-s.closed; reason != nil {
			return reason
		}
	}
	return err
}

func publishing(m *outbox.Message) amqp.Publishing {
	return amqp.Publishing{
		AppId:        "docket",
		MessageId:    m.ID.String(),
		Type:         m.Type,
		Timestamp:    m.CreatedAt,
		Headers:      amqp.Table{"tenant": m.Tenant},
		ContentType:  "application/json",
		DeliveryMode: amqp.Persistent,
		Body:         m.JSON(),
	}
}
