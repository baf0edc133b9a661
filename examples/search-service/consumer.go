package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	queue     = "docket.search-index"
	batchSize = 500
	// linger is how long a batch waits to fill. Each batch costs a write to disk.
	linger = 20 * time.Millisecond
)

// follow feeds the index until ctx ends. Docket declares the queue, so a missing one is waited for like a missing broker.
func follow(ctx context.Context, url string, x *index) {
	var logged string
	for {
		err := consume(ctx, url, x)
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Second):
		}
		if err.Error() != logged {
			logged = err.Error()
			slog.Warn("not reading the queue; trying again every second", "error", err)
		}
	}
}

func consume(ctx context.Context, url string, x *index) error {
	conn, err := amqp.Dial(url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseDeadline(time.Now().Add(time.Second)) }()
	ch, err := conn.Channel()
	if err != nil {
		return err
	}
	if err := ch.Qos(2*batchSize, 0, false); err != nil {
		return err
	}
	deliveries, err := ch.ConsumeWithContext(ctx, queue, "", false, false, false, false, nil)
	if err != nil {
		return err
	}
	for first := range deliveries {
		if err := handle(ctx, x, gather(first, deliveries)); err != nil {
			return err
		}
	}
	return errors.New("the broker ended the subscription")
}

func gather(first amqp.Delivery, rest <-chan amqp.Delivery) []amqp.Delivery {
	batch, deadline := []amqp.Delivery{first}, time.After(linger)
	for len(batch) < batchSize {
		select {
		case delivery, open := <-rest:
			if !open {
				return batch
			}
			batch = append(batch, delivery)
		case <-deadline:
			return batch
		}
	}
	return batch
}

// handle acknowledges only what is on disk, so a crash repeats messages and loses none.
func handle(ctx context.Context, x *index, batch []amqp.Delivery) error {
	var events []event
	var last amqp.Delivery
	for _, delivery := range batch {
		e, err := parseEvent(delivery.Body)
		if err == nil {
			events, last = append(events, e), delivery
			continue
		}
		slog.Warn("sending an unreadable message to the dead letters", "id", delivery.MessageId, "error", err)
		if err := delivery.Reject(false); err != nil {
			return err
		}
	}
	if len(events) == 0 {
		return nil
	}
	if err := x.apply(ctx, events); err != nil {
		return err
	}
	return last.Ack(true)
}
