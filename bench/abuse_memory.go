package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/seed"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

const largestFile = 25 << 20

// longText is 250 kB with few words, since indexing words would take most of the scenario's time.
var longText = strings.Repeat("log "+strings.Repeat("-", 995)+"\n", 250)

// addIssues makes issues at the end of the project, and returns their ids.
func (s *stage) addIssues(ctx context.Context, count int, description string) ([]store.ID, error) {
	ids := make([]store.ID, count)
	for batch := range slices.Chunk(ids, 25) {
		var issues []object
		for n := range batch {
			batch[n] = store.NewID()
			issues = append(issues, object{"id": batch[n], "projectId": s.target.ID, "title": "Added", "description": description})
		}
		if err := s.heavy(access.Member).Query(ctx, createIssues, object{"issues": issues}, nil); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// nestedLinks links 20 issues to each other, and follows the links six deep.
func nestedLinks(ctx context.Context, s *stage) (job, error) {
	const depth = 6
	ids, err := s.addIssues(ctx, 20, "Linked")
	if err != nil {
		return nil, err
	}
	for n, source := range ids {
		for _, target := range ids[:n] {
			if err := s.heavy(access.Member).Query(ctx, `mutation ($input: LinkIssuesInput!) { linkIssues(input: $input) { link { id } } }`,
				object{"input": object{"typeId": s.target.Space.LinkTypes[0].ID, "sourceId": source, "targetId": target}}, nil); err != nil {
				return nil, err
			}
		}
	}
	query := fmt.Sprintf(`{issue(id:"%s"){%sid%s}}`, ids[0], strings.Repeat("links{issue{", depth), strings.Repeat("}}", depth))
	return s.burst(access.Viewer, 8, load.GraphQL(query, nil)), nil
}

// longPages reads full pages of long descriptions.
func longPages(ctx context.Context, s *stage) (job, error) {
	_, err := s.addIssues(ctx, 250, longText)
	return s.burst(access.Viewer, 12, load.GraphQL(`{ project(id: "ALL") { issues(last: 250) { nodes { key description } } } }`, nil)), err
}

// deafSubscribers resume 100 changes back on an issue with a long description, each with its own selection, and read one message at most.
func deafSubscribers(ctx context.Context, s *stage) (job, error) {
	ids, err := s.addIssues(ctx, 1, longText)
	if err != nil {
		return nil, err
	}
	var before struct{ Project struct{ ChangeCursor string } }
	err = s.heavy(access.Member).Query(ctx, `{ project(id: "ALL") { changeCursor } }`, nil, &before)
	for n := 0; n < 100 && err == nil; n++ {
		err = s.heavy(access.Member).Query(ctx, updateIssue, object{"input": object{"id": ids[0], "patch": object{"title": fmt.Sprint("Take ", n)}}}, nil)
	}
	return func(ctx context.Context) error {
		s.crowd(ctx, 30, 30, func(n int) string {
			socket, err := openSubscription(ctx, s.heavy(access.Viewer), fmt.Sprintf(
				`subscription { projectChanges(projectId: "ALL", after: %q) { issue { text%d: description } } }`, before.Project.ChangeCursor, n))
			outcome := firstMessage(ctx, socket, err)
			<-ctx.Done()
			return outcome
		})
		return nil
	}, err
}

func upload(size int) load.Request {
	return withFile(load.GraphQL(`mutation ($file: Upload!) { createAttachment(input: {issueId: "ALL-1", file: $file}) { attachment { url } } }`,
		object{"file": nil}), size)
}

// attach uploads a file, and returns its address.
func (s *stage) attach(ctx context.Context, size int) (*url.URL, error) {
	body, err := s.heavy(access.Member).Do(ctx, upload(size))
	if err != nil {
		return nil, err
	}
	return url.Parse(gjson.GetBytes(body, "data.createAttachment.attachment.url").Str)
}

// downloads ask for the largest attachment, with no token. A GET stalls after its first bytes.
func downloads(method string, clients int) func(context.Context, *stage) (job, error) {
	return func(ctx context.Context, s *stage) (job, error) {
		address, err := s.attach(ctx, largestFile)
		return func(ctx context.Context) error {
			s.crowd(ctx, clients, clients, func(int) string {
				return send(ctx, load.Endpoint{Address: s.docket.address}, load.Request{Method: method, Path: address.RequestURI()}, method == http.MethodGet)
			})
			return nil
		}, err
	}
}

func uploads(_ context.Context, s *stage) (job, error) {
	return s.burst(access.Member, 30, upload(largestFile)), nil
}

// filterShapes sends queries whose filters all differ in shape, and so in their SQL.
func filterShapes(queries, parts int) func(context.Context, *stage) (job, error) {
	return func(_ context.Context, s *stage) (job, error) {
		space := s.target.Space
		kinds := []object{
			{"assignee": object{"in": []store.ID{s.target.Users[0].ID}}},
			{"label": object{"in": []store.ID{space.Labels.Get(seed.UniformLabel).ID}}},
			{"customField": object{"fieldId": space.CustomFields.Get("Points").ID, "isEmpty": false}},
			{"dueDate": object{"lt": "2024-01-01"}},
		}
		return s.flood(access.Viewer, 12, queries, func(n int) load.Request {
			or := make([]object, parts)
			for at := range or {
				or[at] = kinds[(n+at)%len(kinds)]
				n /= len(kinds)
			}
			return load.GraphQL(`query ($or: [IssueFilter!]) { project(id: "ALL") { issues(first: 1, filter: {or: $or}) { nodes { id } } } }`, object{"or": or})
		}), nil
	}
}
