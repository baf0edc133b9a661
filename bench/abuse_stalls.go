package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// countOfTexts counts the issues that hold any of some two-letter texts. No index finds those, and few issues have them.
func countOfTexts(n, texts int) string {
	var or strings.Builder
	for text := n * texts; text < (n+1)*texts; text++ {
		fmt.Fprintf(&or, `{text: "%c%c"} `, 'a'+text%26, "0123456789qxj"[text/26%13])
	}
	return fmt.Sprintf("count%d: issues(first: 1, filter: {or: [%s]}) { totalCount } ", n, &or)
}

// slowFilters sends queries that each read every text a hundred times.
func slowFilters(_ context.Context, s *stage) (job, error) {
	var counts strings.Builder
	for n := range 10 {
		counts.WriteString(countOfTexts(n, 10))
	}
	return s.burst(access.Viewer, 12, load.GraphQL(`{ project(id: "ALL") { `+counts.String()+`} }`, nil)), nil
}

// countingSubscribers holds 300 subscriptions that each ask for another slow count, and sets them off with one drag.
func countingSubscribers(ctx context.Context, s *stage) (job, error) {
	const subscribers = 300
	d, err := s.dragger(ctx, s.site, s.of)
	return func(ctx context.Context) error {
		sockets, failures := make([]*websocket.Conn, subscribers), make([]error, subscribers)
		for n := range sockets {
			sockets[n], failures[n] = subscribe(ctx, s.heavy(access.Viewer),
				`subscription { projectChanges(projectId: "ALL") { issue { project { `+countOfTexts(n, 1)+`} } } }`)
		}
		if _, err := s.user(s.docket, s.of, "dragger", access.Member).Do(ctx, d.next(nil)); err != nil {
			return err
		}
		s.crowd(ctx, subscribers, subscribers, func(n int) string { return firstMessage(ctx, sockets[n], failures[n]) })
		return nil
	}, err
}

// firstMessage returns the outcome of a subscription that was opened, or that failed to open.
func firstMessage(ctx context.Context, socket *websocket.Conn, err error) string {
	if err != nil {
		return outcomeOf(ctx, []byte(err.Error()), err)
	}
	socket.SetReadLimit(-1)
	_, message, err := socket.Read(ctx)
	return outcomeOf(ctx, message, err)
}

// queuedOnLock deletes a label of all issues while four people drag them, and so wait for the project's lock.
func queuedOnLock(ctx context.Context, s *stage) (job, error) {
	d, err := s.dragger(ctx, s.site, s.of)
	return func(ctx context.Context) error {
		dragging, stop := context.WithCancel(ctx)
		var people sync.WaitGroup
		defer people.Wait()
		defer stop()
		for n := range 4 {
			people.Go(func() {
				api := s.user(s.docket, s.of, fmt.Sprint("dragger-", n), access.Member)
				for ticks := time.Tick(pace); dragging.Err() == nil; <-ticks {
					send(dragging, api, d.next(nil), false)
				}
			})
		}
		return s.deleteUniformLabel(object{"removeFromIssues": true})(ctx)
	}, err
}

// manyBoards keeps the cores busy with ordinary reads.
func manyBoards(_ context.Context, s *stage) (job, error) {
	board := requests(wholeBoard.docket, s.target, s.of.size)
	return s.flood(access.Viewer, 16, 1500, func(int) load.Request { return board(nil) }), nil
}

// slowSearch searches through a service that is slow, and whose hits do not exist, so that Docket keeps asking for more.
func slowSearch(_ context.Context, s *stage) (job, error) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var asked struct{ Limit int }
		_ = json.NewDecoder(r.Body).Decode(&asked) // Only Docket calls.
		hits := make([]object, asked.Limit)
		for n := range hits {
			hits[n] = object{"issueId": store.NewID()}
		}
		time.Sleep(250 * time.Millisecond)
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(object{"hits": hits, "hasMore": true})
	}))
	s.onClose(service.Close)
	s.flags = []string{"--search-url", service.URL, "--search-token", s.secret}
	return s.burst(access.Viewer, 12, load.GraphQL(`{ searchIssues(query: "timeout") { nodes { id } } }`, nil)), nil
}

// noToken asks for attachments and calls webhooks that do not exist, on the routes that take no token.
func noToken(ctx context.Context, s *stage) (job, error) {
	address, err := s.attach(ctx, 100)
	return func(ctx context.Context) error {
		s.crowd(ctx, 64, 20_000, func(n int) string {
			request := load.Request{Path: fmt.Sprint("/webhooks/gitea/tenant-", n), Body: []byte("{}")}
			if n%2 == 0 {
				request = load.Request{Method: http.MethodGet, Path: "/attachments/" + store.NewID().String() + "?" + address.RawQuery}
			}
			return send(ctx, load.Endpoint{Address: s.docket.address}, request, false)
		})
		return nil
	}, err
}
