package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/bench/seed"
	"github.com/docket/docket/server/broker"
	"github.com/docket/docket/server/broker/localmq"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/outbox"
	"github.com/docket/docket/store/search"
)

func searchFor(word string) string {
	return fmt.Sprintf(`{ searchIssues(query: %q, first: 20) { source nodes { ...card } } }`, word)
}

// events times the relay, and then both kinds of search on what it has published. It uses the tenant of 10,000 issues,
// which the example service indexes in seconds, and a copy of the data, since a broker makes every later write record events.
func events(ctx context.Context, r *rig) ([]report.Result, error) {
	defer r.closeTo(len(r.closers))
	if _, err := output(exec.CommandContext(ctx, "go", "build", "-C", "examples/search-service", "-o", "../../bin/search-service", ".")); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "docket-bench-")
	if err != nil {
		return nil, err
	}
	r.onClose(func() { _ = os.RemoveAll(dir) })
	mq, err := localmq.New(dir)
	if err == nil {
		err = mq.Start(ctx)
	}
	if err != nil {
		return nil, err
	}
	r.onClose(mq.Kill)
	if err := r.freshCopy(ctx, today, usual, "events"); err != nil {
		return nil, err
	}
	address := freeAddress()
	plain, err := r.serve(ctx, today, "events", "events")
	if err != nil {
		return nil, err
	}
	relayed, err := r.relay(ctx, plain, mq.URL)
	if err != nil {
		return nil, err
	}
	results := []report.Result{relayed}

	service := exec.Command("bin/search-service")
	service.Env = append(os.Environ(), "SEARCH_AMQP_URL="+mq.URL, "SEARCH_LISTEN="+address, "SEARCH_TOKEN="+r.secret, "SEARCH_INDEX="+dir+"/index")
	if _, err := r.start(ctx, "search-service", service, address, ""); err != nil {
		return results, err
	}
	delegating, err := r.serve(ctx, today, "searching", "events", "--search-url", "http://"+address, "--search-token", r.secret)
	if err != nil {
		return results, err
	}
	if err := awaitIndex(ctx, mq.URL); err != nil {
		return results, err
	}
	for _, word := range []string{seed.CommonWord, seed.RareWord} {
		next := always(load.GraphQL(searchFor(word)+card, nil))
		contenders := []contender{r.caller("DATABASE", foreign.tenant, next, plain.docket), r.caller("SEARCH_SERVICE", foreign.tenant, next, delegating.docket)}
		r.scenario = "events/search-" + word
		timed, err := r.compare(ctx, 1, contenders)
		for _, c := range contenders {
			if body, failure := c.Endpoints[0].Do(ctx, next(nil)); failure != nil || !bytes.Contains(body, []byte(`"`+c.name+`","nodes":[{`)) {
				err = errors.Join(err, failure, fmt.Errorf("no results from %s: %.200s", c.name, body))
			}
		}
		if err != nil {
			return results, err
		}
		results = append(results, timed...)
	}
	return results, nil
}

// relay times how fast a backlog goes from the outbox to RabbitMQ, with confirms.
func (r *rig) relay(ctx context.Context, s *site, url string) (result report.Result, err error) {
	db, err := store.Open(ctx, r.url(s.database))
	if err != nil {
		return result, err
	}
	defer db.Close()
	relay, err := broker.NewRelay(ctx, db, url, true)
	if err != nil {
		return result, err
	}
	defer relay.Close()
	if err := search.Reindex(ctx, db, foreign.tenant, func(int) error { return nil }); err != nil {
		return result, err
	}
	backlog, err := outbox.Waiting(ctx, db)
	if err != nil {
		return result, err
	}
	start := time.Now()
	if _, err := relay.Drain(ctx); err != nil {
		return result, err
	}
	rate := float64(backlog.Messages) / time.Since(start).Seconds()
	left, err := outbox.Waiting(ctx, db)
	if err == nil && left.Messages > 0 {
		err = fmt.Errorf("the relay left %d messages", left.Messages)
	}
	return report.Result{Name: "events/relay", Sides: []report.Side{report.Summarize(docket, 1, load.Sample{Rate: rate})},
		Note: fmt.Sprintf("messages a second, for one backlog of %d", backlog.Messages)}, err
}

// awaitIndex waits until the search service has taken all that is queued for it.
func awaitIndex(ctx context.Context, url string) error {
	conn, err := amqp.Dial(url)
	if err != nil {
		return err
	}
	defer conn.Close()
	channel, err := conn.Channel()
	if err != nil {
		return err
	}
	return until(ctx, 2*time.Minute, func() (bool, error) {
		queue, err := channel.QueueDeclarePassive("docket.search-index", true, false, false, false, nil)
		return queue.Messages == 0, err
	})
}
