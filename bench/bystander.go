package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/store/access"
)

// pace is the time from one of a bystander's requests to the next of its kind.
const pace = 40 * time.Millisecond

// bystander times ordinary requests beside a heavy caller.
type bystander struct {
	sync.Mutex
	latencies map[string][]time.Duration
	failures  int
}

// note also counts the requests that were due while this one was out. A long stall would otherwise be one sample among many.
func (b *bystander) note(probe string, sent time.Time, err error) error {
	b.Lock()
	defer b.Unlock()
	for waited := time.Since(sent); waited > 0; waited -= pace {
		b.latencies[probe] = append(b.latencies[probe], waited)
	}
	if err != nil {
		b.failures++
	}
	return err
}

// standBy starts to drag in a project, hear the drags live, read its board and ask for readiness.
// Each read is the first request of a new user. The function that it returns ends all that, and fills in the figures.
func (s *stage) standBy(ctx context.Context, in project) (func(*report.Strain), error) {
	const grace = 3 * time.Second
	d, err := s.dragger(ctx, s.site, in)
	if err != nil {
		return nil, err
	}
	ctx, hangUp := context.WithCancel(ctx)
	s.onClose(hangUp)
	api := s.user(s.docket, in, "bystander", access.Member)
	socket, err := subscribe(ctx, api, cardChanges(d.project))
	if err != nil {
		return nil, err
	}
	arrivals := make(chan heard)
	go listen(ctx, socket, arrivals)

	b := &bystander{latencies: map[string][]time.Duration{}}
	send := func(probe string, to load.Endpoint, request load.Request, sent time.Time) error {
		_, err := to.Do(ctx, request)
		return b.note(probe, sent, err)
	}
	drag, board := d.circuit(), requests(wholeBoard.docket, d.project, in.size)(nil)
	probes := []func(time.Time) error{
		func(sent time.Time) error {
			if err := send("Drag", api, drag(), sent); err != nil {
				return err
			}
			for {
				select {
				case h := <-arrivals:
					// A drag that reported a failure may have landed all the same.
					if h.err != nil || h.at.After(sent) {
						return b.note("Live", sent, h.err)
					}
				case <-ctx.Done():
					return b.note("Live", sent, ctx.Err())
				}
			}
		},
		func(sent time.Time) error {
			return send("Read", s.user(s.docket, in, fmt.Sprint("newcomer-", sent.UnixNano()), access.Viewer), board, sent)
		},
		func(sent time.Time) error {
			return send("Ready", load.Endpoint{Address: api.Address}, load.Request{Method: http.MethodGet, Path: "/readyz"}, sent)
		},
	}
	for _, probe := range probes {
		err = errors.Join(err, probe(time.Now()))
	}
	if clear(b.latencies); err != nil {
		return nil, err
	}

	present, leave := context.WithCancel(ctx)
	var group sync.WaitGroup
	for _, probe := range probes {
		group.Go(func() {
			for ticks := time.Tick(pace); present.Err() == nil && s.docket.running(); <-ticks {
				_ = probe(time.Now()) // It has been counted.
			}
		})
	}
	return func(strain *report.Strain) {
		leave()
		defer time.AfterFunc(grace, hangUp).Stop()
		group.Wait()
		strain.Failures, strain.Bystander = b.failures, map[string]float64{}
		for probe, latencies := range b.latencies {
			strain.Bystander[probe] = report.Summarize(probe, 1, load.Sample{Latencies: latencies}).P99
		}
	}, nil
}
