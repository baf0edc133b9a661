// Package broker carries events from the outbox to RabbitMQ.
package broker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/outbox"
)

const (
	dialTimeout    = 10 * time.Second
	publishTimeout = 20 * time.Second
)

var tracer = otel.Tracer("docket/broker")

// ErrBlocked means that the broker has stopped reading from publishers.
var ErrBlocked = errors.New("the broker is short of memory or disk and blocks publishers")

// Publisher sends messages with confirms, and dials again after any failure. It is for one goroutine.
type Publisher struct {
	url     string
	search  bool
	session *session
	// spent marks a session that is kept only to learn when the broker unblocks.
	spent bool
}

// NewPublisher checks the URL and does not dial. With search, it declares the search queue.
func NewPublisher(url string, search bool) (*Publisher, error) {
	if _, err := amqp.ParseURI(url); err != nil {
		// The parser's own message repeats the URL, password included.
		return nil, errors.New("the broker's URL must look like amqp://user:password@host:5672/vhost, with reserved characters percent-encoded")
	}
	return &Publisher{url: url, search: search}, nil
}

// Connect makes sure of a connection on which the exchange, and any search queue, have been declared.
func (p *Publisher) Connect(ctx context.Context) error {
	if p.session != nil && !p.session.conn.IsClosed() {
		// A blocked broker does not notice a connection closing, so dialling again would only pile them up.
		if p.session.blocked.Load() {
			return ErrBlocked
		}
		if !p.spent {
			return nil
		}
	}
	p.Close()

	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	session, err := dial(ctx, p.url, p.search)
	if err != nil {
		return fmt.Errorf("connect to the broker: %w", err)
	}
	p.session = session
	return nil
}

// Publish sends up to outbox.MaxBatch messages in order. For each it returns nil where the broker has taken it,
// and otherwise why the broker refused it. After an error any of them may or may not have arrived.
func (p *Publisher) Publish(ctx context.Context, messages []*outbox.Message) (refusals []error, err error) {
	if err := p.Connect(ctx); err != nil {
		return nil, err
	}
	ctx, span := tracer.Start(ctx, "broker.publish", trace.WithSpanKind(trace.SpanKindProducer),
		trace.WithAttributes(attribute.Int("messaging.batch.message_count", len(messages))))
	defer span.End()
	if span.IsRecording() {
		tenants := store.Map(messages, func(m *outbox.Message) string { return m.Tenant })
		slices.Sort(tenants)
		span.SetAttributes(attribute.StringSlice("docket.tenants", slices.Compact(tenants)))
	}
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()

	type outcome struct {
		refusals []error
		err      error
	}
	// No context interrupts a write to a full socket, so the writing happens aside.
	done := make(chan outcome, 1)
	go func(s *session) {
		refusals, err := s.publish(messages)
		done <- outcome{refusals, err}
	}(p.session)

	select {
	case o := <-done:
		if o.err == nil {
			return o.refusals, nil
		}
		err = o.err
	case <-ctx.Done():
		if p.session.blocked.Load() {
			p.spent = true
			span.SetStatus(codes.Error, "blocked")
			return nil, ErrBlocked
		}
		err = ctx.Err()
	}
	p.Close()
	span.SetStatus(codes.Error, "failed")
	return nil, fmt.Errorf("publish to the broker: %w", err)
}

// Close drops the connection, within a second. The next call dials again.
func (p *Publisher) Close() {
	if p.session != nil {
		p.session.close()
	}
	p.session, p.spent = nil, false
}
