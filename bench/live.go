package main

import (
	"bytes"
	"context"
	"fmt"
	"time"

	"github.com/coder/websocket"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/bench/seed"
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
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	contenders, err := each(r.sites, func(s *site) (contender, error) { return r.heardDrags(ctx, s, subscribers) })
	if err != nil {
		return nil, err
	}
	results, err := r.compare(ctx, 2, contenders)
	if results != nil {
		results[0].Fields = []string{"subscription.projectChanges"}
	}
	return results, err
}

func cardChanges(p *seed.Project) string {
	return fmt.Sprintf(`subscription { projectChanges(projectId: "%s") { cursor kind issueId issue { ...card } } }`, p.ID) + card
}

// heardDrags keeps its connections until ctx ends.
func (r *rig) heardDrags(ctx context.Context, s *site, subscribers int) (drags contender, err error) {
	d, err := r.dragger(ctx, s, big)
	if err != nil {
		return drags, err
	}
	drags = r.caller(s.name, mainTenant, nil, s.docket)
	arrivals := make(chan heard, subscribers)
	for range subscribers {
		socket, err := subscribe(ctx, drags.Endpoints[0], cardChanges(d.project))
		if err != nil {
			return drags, err
		}
		go listen(ctx, socket, arrivals)
	}
	conn, err := drags.Endpoints[0].Dial(ctx)
	if err != nil {
		return drags, err
	}
	drags.Clients = subscribers
	drag := d.circuit()
	drags.round = func(_ context.Context, length time.Duration) (sample load.Sample, err error) {
		start := time.Now()
		for again := true; again; again = time.Since(start) < length {
			sent := time.Now()
			if _, err := conn.Do(drag()); err != nil {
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
	return drags, nil
}

type heard struct {
	at  time.Time
	err error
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
		if err != nil {
			return
		}
	}
}
