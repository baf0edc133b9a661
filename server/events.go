package server

import (
	"context"
	"time"

	"github.com/docket/docket/server/broker"
	"github.com/docket/docket/store/outbox"
)

// relayPause also gathers a busy server's writes into batches.
const relayPause = 100 * time.Millisecond

// Events says where changes are published.
type Events struct {
	AMQPURL string `name:"amqp-url" placeholder:"URL" help:"A RabbitMQ to publish every change to, such as amqp://user:password@host:5672/vhost."`
}

func (s *Server) publishEvents(ctx context.Context) (err error) {
	if s.cfg.AMQPURL == "" {
		return nil
	}
	if s.relay, err = broker.NewRelay(ctx, s.db, s.cfg.AMQPURL, s.cfg.SearchURL != ""); err != nil {
		return err
	}
	s.onClose(func() error { s.relay.Close(); return nil })
	s.addJob("event relay", every(relayPause, func(ctx context.Context) error {
		_, err := s.relay.Drain(ctx)
		return err
	}))
	s.addJob("outbox renewal", every(time.Hour, func(ctx context.Context) error { return outbox.KeepOpen(ctx, s.db) }))

	stop, err := broker.WatchOutbox(s.db)
	if err == nil {
		s.onClose(stop)
	}
	return err
}
