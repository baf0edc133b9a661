package main

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/bench/seed"
	"github.com/docket/docket/store"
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
		p, err := r.project(ctx, r.home(), big)
		if err != nil {
			return nil, err
		}
		next := func([]byte) load.Request { return load.GraphQL(query, object{"input": input(p)}) }
		contenders := store.Map(r.sites, func(s *site) contender { return r.caller(s.name, mainTenant, next, s.docket) })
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
	defer r.closeTo(len(r.closers))
	contenders, err := r.onEachSite(ctx, big, r.drags)
	if err == nil {
		contenders, err = r.withGitea(ctx, contenders)
	}
	if err != nil {
		return nil, err
	}
	if r.wants(pgbench) {
		d, err := r.dragger(ctx, r.home(), big)
		if err != nil {
			return nil, err
		}
		contenders = append(contenders, r.dragFloor(d, contenders[0].Endpoints[0]))
	}
	return r.compare(ctx, headline, contenders,
		report.Target{Metric: report.Rate, Against: gitea, Goal: 5}, report.Target{Metric: report.Rate, Against: pgbench, Goal: 0.5})
}
