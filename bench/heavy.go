package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"sync"
	"sync/atomic"

	"github.com/docket/docket/bench/load"
)

const answered, disconnected = "answered", "disconnected"

var errorCode = regexp.MustCompile(`"code":"([A-Z_]+)"`)

// outcomes counts what a heavy caller's requests got.
type outcomes struct {
	lock   sync.Mutex
	counts map[string]int
}

// crowd makes calls from several clients at once, until there have been so many or ctx ends, and counts their outcomes.
func (o *outcomes) crowd(ctx context.Context, clients, calls int, call func(n int) string) {
	var made atomic.Int64
	var group sync.WaitGroup
	for range clients {
		group.Go(func() {
			for n := int(made.Add(1)) - 1; n < calls && ctx.Err() == nil; n = int(made.Add(1)) - 1 {
				outcome := call(n)
				o.lock.Lock()
				if o.counts == nil {
					o.counts = map[string]int{}
				}
				o.counts[outcome]++
				o.lock.Unlock()
				if outcome == disconnected {
					return
				}
			}
		})
	}
	group.Wait()
}

// outcomeOf names what a request got, from the start of its response, where GraphQL's errors stand.
func outcomeOf(ctx context.Context, start []byte, err error) string {
	switch code := errorCode.FindSubmatch(start); {
	case code != nil:
		return "refused (" + string(code[1]) + ")"
	case err == nil:
		return answered
	case ctx.Err() != nil:
		return "unanswered in time"
	default:
		return disconnected
	}
}

// heavyClient shares one body among many requests, and keeps no response, which load.Conn does.
var heavyClient = &http.Client{Transport: &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 64}}

// send returns a request's outcome. Where stall is set, it reads only the start of the response, and hangs up when ctx ends.
func send(ctx context.Context, to load.Endpoint, r load.Request, stall bool) string {
	request, err := http.NewRequestWithContext(ctx, cmp.Or(r.Method, http.MethodPost), "http://"+to.Address+cmp.Or(r.Path, "/graphql"), bytes.NewReader(r.Body))
	if err != nil {
		return err.Error()
	}
	request.Header.Set("Content-Type", cmp.Or(r.ContentType, "application/json"))
	if to.Token != "" {
		request.Header.Set("Authorization", "Bearer "+to.Token)
	}
	response, err := heavyClient.Do(request)
	if err != nil {
		return outcomeOf(ctx, nil, err)
	}
	defer response.Body.Close()
	body := bufio.NewReader(response.Body)
	start, _ := body.Peek(body.Size()) // A response may be shorter.
	if outcome := outcomeOf(ctx, start, nil); outcome != answered {
		return outcome
	}
	switch {
	case response.StatusCode >= http.StatusBadRequest:
		_, _ = body.WriteTo(io.Discard) // Only so that the connection is kept.
		return fmt.Sprintf("refused (%d)", response.StatusCode)
	case stall:
		<-ctx.Done()
	default:
		_, err = body.WriteTo(io.Discard)
	}
	return outcomeOf(ctx, nil, err)
}
