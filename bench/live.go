package main

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
)

func lives() (all []scenario) {
	for _, subscribers := range []int{1, 100, 1000} {
		all = append(all, scenario{fmt.Sprint("live/arrival-", subscribers), func(ctx context.Context, r *rig) ([]report.Result, error) {
			return arrival(ctx, r, subscribers)
		}})
	}
	return all
}

// arrival times one drag after another, from its sending until each subscriber has the card. Each has a WebSocket of its own.
func arrival(ctx context.Context, r *rig, subscribers int) ([]report.Result, error) {
	d, err := r.dragger(ctx, r.site, big)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	drags := r.caller(docket, mainTenant, d.next, r.docket)
	query := fmt.Sprintf(`subscription { projectChanges(projectId: "%s") { cursor kind issueId issue { ...card } } }`, d.project.ID) + card
	arrivals := make(chan heard, subscribers)
	for range subscribers {
		socket, err := subscribe(ctx, drags.Endpoints[0], query)
		if err != nil {
			return nil, err
		}
		go listen(ctx, socket, arrivals)
	}
	conn, err := drags.Endpoints[0].Dial(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	drags.Clients, drags.Next = subscribers, nil
	drags.round = func(_ context.Context, length time.Duration) (sample load.Sample, err error) {
		start := time.Now()
		for again := true; again; again = time.Since(start) < length {
			sent := time.Now()
			if _, err := conn.Do(d.next(nil)); err != nil {
				return sample, err
			}
			limit := time.After(30 * time.Second)
			for range subscribers {
				select {
				case h := <-arrivals:
					if h.err != nil {
						return sample, h.err
					}
					sample.Latencies = append(sample.Latencies, h.at.Sub(sent))
				case <-limit:
					return sample, fmt.Errorf("a drag did not reach all %d subscribers", subscribers)
				}
			}
		}
		sample.Rate = float64(len(sample.Latencies)) / time.Since(start).Seconds()
		return sample, nil
	}
	results, err := r.compare(ctx, 2, []contender{drags})
	if results != nil {
		results[0].Fields = rootFields(load.GraphQL(query, nil))
	}
	return results, err
}

type heard struct {
	at  time.Time
	err error
}

// subscribe answers once the subscription is live, which the answer to a ping shows.
func subscribe(ctx context.Context, api load.Endpoint, query string) (*websocket.Conn, error) {
	//nolint:bodyclose // The library closes it.
	socket, _, err := websocket.Dial(ctx, "ws://"+api.Address+"/graphql", &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}})
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = socket.CloseNow() })
	for _, step := range []struct {
		send   object
		expect string
	}{
		{object{"type": "connection_init", "payload": object{"authorization": "Bearer " + api.Token}}, "connection_ack"},
		{object{"type": "subscribe", "id": "1", "payload": object{"query": query}}, ""},
		{object{"type": "ping"}, "pong"},
	} {
		var answer object
		if err = wsjson.Write(ctx, socket, step.send); err == nil && step.expect != "" {
			if err = wsjson.Read(ctx, socket, &answer); err == nil && answer["type"] != step.expect {
				err = fmt.Errorf("expected %s, and got %v", step.expect, answer)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return socket, nil
}

func listen(ctx context.Context, socket *websocket.Conn, arrivals chan<- heard) {
	for ctx.Err() == nil {
		_, message, err := socket.Read(ctx)
		if bytes.Contains(message, []byte(`"errors":`)) || bytes.Contains(message, []byte(`"type":"error"`)) {
			err = fmt.Errorf("a subscriber got %.300s", message)
		}
		if err != nil || bytes.Contains(message, []byte("ISSUE_MOVED")) {
			select {
			case arrivals <- heard{time.Now(), err}:
			case <-ctx.Done():
			}
		}
	}
}
