package broker

import (
	"errors"
	"fmt"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/docket/docket/store/outbox"
)

// What Docket declares on the broker.
const (
	Exchange    = "docket.events"
	SearchQueue = "docket.search-index"
	// DeadLetters names both the exchange and the queue for what the search service gives up on.
	DeadLetters = "docket.search-index.dead"
)

// deliveryLimit is stated because RabbitMQ 3 has no default and RabbitMQ 4 has one.
const deliveryLimit = 20

// declare makes the exchange, and reports whether the search queue is bound to it. It makes that queue only for search:
// with nobody to read it, it would grow until the broker blocked every publisher.
func declare(conn *amqp.Connection, search bool) (indexing bool, err error) {
	if search {
		err = declareSearchQueue(conn)
	} else {
		err = onChannel(conn, func(ch *amqp.Channel) error {
			_, err := ch.QueueDeclarePassive(SearchQueue, true, false, false, false, nil)
			return err
		})
		// A login that may not use the queue is meant to do without it.
		if code := codeOf(err); code == amqp.NotFound || code == amqp.AccessRefused {
			return false, bind(conn, Exchange, amqp.ExchangeTopic, "")
		}
	}
	if err != nil {
		return false, err
	}
	return true, bind(conn, Exchange, amqp.ExchangeTopic, SearchQueue, outbox.SearchKeys...)
}

// declareSearchQueue makes whatever is missing, so that messages wait for a search service that has never run.
func declareSearchQueue(conn *amqp.Connection) error {
	if err := declareQueue(conn, DeadLetters, amqp.Table{amqp.QueueTypeArg: amqp.QueueTypeClassic}); err != nil {
		return err
	}
	if err := bind(conn, DeadLetters, amqp.ExchangeFanout, DeadLetters, ""); err != nil {
		return err
	}
	return declareQueue(conn, SearchQueue, amqp.Table{
		amqp.QueueTypeArg:        amqp.QueueTypeQuorum,
		"x-delivery-limit":       deliveryLimit,
		"x-dead-letter-exchange": DeadLetters,
	})
}

// declareQueue keeps a queue that an operator has already made with other arguments.
func declareQueue(conn *amqp.Connection, name string, args amqp.Table) error {
	err := onChannel(conn, func(ch *amqp.Channel) error {
		_, err := ch.QueueDeclare(name, true, false, false, false, args)
		return err
	})
	if err != nil && codeOf(err) != amqp.PreconditionFailed {
		return fmt.Errorf("declare queue %s: %w", name, err)
	}
	return nil
}

func bind(conn *amqp.Connection, exchange, kind, queue string, keys ...outbox.Key) error {
	return onChannel(conn, func(ch *amqp.Channel) error {
		if err := ch.ExchangeDeclare(exchange, kind, true, false, false, false, nil); err != nil {
			return fmt.Errorf("declare exchange %s: %w", exchange, err)
		}
		for _, key := range keys {
			if err := ch.QueueBind(queue, string(key), exchange, false, nil); err != nil {
				return fmt.Errorf("bind queue %s: %w", queue, err)
			}
		}
		return nil
	})
}

// onChannel gives do a channel of its own, since any refusal closes the channel that met it.
func onChannel(conn *amqp.Connection, do func(*amqp.Channel) error) error {
	ch, err := conn.Channel()
	if err != nil {
		return err
	}
	defer func() { _ = ch.Close() }()
	return do(ch)
}

func codeOf(err error) int {
	if e, ok := errors.AsType[*amqp.Error](err); ok {
		return e.Code
	}
	return 0
}
