package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/bench/seed"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

type object = map[string]any

const updateIssue = `mutation ($input: UpdateIssueInput!) { updateIssue(input: $input) { issue { ...card } } }` + card

func writes() []scenario {
	keyIn := func(p *seed.Project) string { return fmt.Sprint(p.Key, "-", 1+rand.IntN(big.size)) }
	return []scenario{
		{"write/drag", drag},
		busy("write/update", updateIssue, func(p *seed.Project) object {
			return object{"id": keyIn(p), "patch": object{"title": fmt.Sprint("Retry the upload, take ", rand.Int())}}
		}),
		busy("write/comment", `mutation ($input: CreateCommentInput!) { createComment(input: $input) { comment { id } } }`, func(p *seed.Project) object {
			return object{"issueId": keyIn(p), "body": "It fails on the second try as well."}
		}),
		busy("write/create", `mutation ($input: CreateIssueInput!) { createIssue(input: $input) { issue { ...card } } }`+card, newIssue),
		{"write/bulk", bulk},
		{"write/each", tour},
	}
}

// busy times one mutation from all clients in the big project.
func busy(name, query string, input func(*seed.Project) object) scenario {
	return scenario{name, func(ctx context.Context, r *rig) ([]report.Result, error) {
		p, err := r.project(ctx, r.site, big)
		if err != nil {
			return nil, err
		}
		next := func([]byte) load.Request { return load.GraphQL(query, object{"input": input(p)}) }
		contenders := []contender{r.caller(docket, mainTenant, next, r.docket)}
		if query == updateIssue { // This is the very job that Gitea's side does.
			defer r.closeTo(len(r.closers))
			if contenders, err = r.withGitea(ctx, contenders); err != nil {
				return nil, err
			}
		}
		return r.compare(ctx, 2, contenders, report.Target{Metric: report.Rate, Against: gitea})
	}}
}

func newIssue(p *seed.Project) object {
	return object{
		"projectId": p.ID, "title": fmt.Sprint("Export fails for report ", rand.Int()), "assigneeId": anyOf(p.Users).ID,
		"description":  "The export returns an empty file when the report has more than one page. It began with the last release.",
		"labelIds":     []store.ID{anyOf(p.Space.Labels).ID},
		"customFields": []object{{"fieldId": p.Space.CustomFields.Get("Points").ID, "number": rand.IntN(20)}},
	}
}

func drag(ctx context.Context, r *rig) ([]report.Result, error) {
	d, err := r.dragger(ctx, r.site, big)
	if err != nil {
		return nil, err
	}
	defer r.closeTo(len(r.closers))
	contenders, err := r.withGitea(ctx, []contender{r.caller(docket, mainTenant, d.next, r.docket)})
	if err != nil {
		return nil, err
	}
	if r.wants(pgbench) {
		contenders = append(contenders, r.dragFloor(d, contenders[0].Endpoints[0]))
	}
	return r.compare(ctx, headline, contenders,
		report.Target{Metric: report.Rate, Against: gitea, Goal: 5}, report.Target{Metric: report.Rate, Against: pgbench, Goal: 0.5})
}

// stopwatch times single requests, each under a name, for operations that have to come in an order.
type stopwatch struct {
	conn    *load.Conn
	results []report.Result
	times   map[string][]time.Duration
}

func (r *rig) stopwatch(ctx context.Context) (*stopwatch, error) {
	conn, err := r.as(r.docket, mainTenant, access.Admin).Dial(ctx)
	if err == nil {
		r.onClose(conn.Close)
	}
	return &stopwatch{conn: conn, times: map[string][]time.Duration{}}, err
}

func (s *stopwatch) time(name string, request load.Request) ([]byte, error) {
	start := time.Now()
	body, err := s.conn.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if s.times[name] = append(s.times[name], time.Since(start)); len(s.times[name]) == 1 {
		s.results = append(s.results, report.Result{Name: name, Fields: rootFields(request)})
	}
	return body, nil
}

// summary leaves out the first time of each name, which was its warm-up.
func (s *stopwatch) summary() []report.Result {
	for n, result := range s.results {
		times := s.times[result.Name]
		rounds := store.Map(times[min(1, len(times)-1):], func(d time.Duration) load.Sample { return load.Serial(d) })
		s.results[n].Sides = []report.Side{report.Summarize(docket, 1, rounds...)}
	}
	return s.results
}
