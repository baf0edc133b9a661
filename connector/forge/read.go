package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/rest"
	"github.com/docket/docket/connector/tracker"
)

// repository is one repository's issues.
type repository struct {
	dialect
	api     *rest.Client
	path    string
	project tracker.Project
	self    user
	// labelling keeps concurrent filings from each making a missing label, which Gitea would let them.
	labelling sync.Mutex
}

func (r *repository) Project() tracker.Project { return r.project }

func (r *repository) Changed(ctx context.Context, since time.Time, page string) (tracker.Page, error) {
	query, _ := url.ParseQuery(page) // It comes from nextPage, which encoded it.
	if page == "" {
		query = r.issuesSince(since)
	}
	var entries []json.RawMessage
	answer, err := r.api.Read(ctx, r.path+"/issues", query, &entries)
	if err != nil {
		return tracker.Page{}, err
	}
	result := tracker.Page{Next: nextPage(answer).Encode()}
	for _, raw := range entries {
		if headingOf(raw).PullRequest != nil {
			continue
		}
		if err := result.Add(r.item(raw)); err != nil {
			return tracker.Page{}, err
		}
	}
	return result, nil
}

func (r *repository) issuesSince(since time.Time) url.Values {
	query := r.firstPage()
	query.Set("state", "all")
	maps.Copy(query, r.listing)
	if since.Unix() > 0 {
		query.Set("since", since.UTC().Format(time.RFC3339))
	}
	return query
}

// Find lists the connector's own issues, because a forge's search lags behind its writes.
func (r *repository) Find(ctx context.Context, mark uuid.UUID, since time.Time) (*tracker.Item, error) {
	query := r.issuesSince(since)
	query.Set(r.creator, r.self.Login)
	for next := query.Encode(); next != ""; {
		page, err := r.Changed(ctx, since, next)
		if err != nil {
			return nil, err
		}
		for _, item := range page.Items {
			if item.Mark == mark {
				return item, nil
			}
		}
		for _, unreadable := range page.Unreadable {
			if strings.Contains(string(unreadable.Payload), mark.String()) {
				return nil, unreadable
			}
		}
		next = page.Next
	}
	return nil, tracker.ErrGone
}

func (r *repository) Get(ctx context.Context, ref tracker.Ref) (*tracker.Item, error) {
	return r.answered(r.api.Get(ctx, r.issuePath(ref.ID), nil))
}

// answered decodes an answer about one issue. GitHub says 410 of a deleted one, and 301 of one that was transferred.
func (r *repository) answered(answer rest.Answer, err error) (*tracker.Item, error) {
	switch {
	case answer.Status == http.StatusNotFound, answer.Status == http.StatusGone, answer.Status == http.StatusMovedPermanently:
		return nil, tracker.ErrGone
	case err != nil:
		return nil, err
	}
	return r.item(answer.Body)
}

func (r *repository) Comments(ctx context.Context, itemID string) ([]tracker.Comment, error) {
	found, err := all[comment](ctx, r, r.issuePath(itemID)+"/comments")
	comments := make([]tracker.Comment, len(found))
	for i, c := range found {
		body, mark := r.unmark(c.Body, c.User)
		// A reply quotes the marker too, and may come from a person who shares the account.
		if !strings.HasPrefix(c.Body, markerOf(mark)) {
			mark = uuid.Nil
		}
		comments[i] = tracker.Comment{ID: strconv.FormatInt(c.ID, 10), Mark: mark, Body: body, CreatedAt: c.CreatedAt}
	}
	return comments, err
}

func (r *repository) issuePath(id string) string { return r.path + "/issues/" + url.PathEscape(id) }

// firstPage asks for the most that GitHub gives. Gitea lowers that to its own limit.
func (r *repository) firstPage() url.Values { return url.Values{r.pageSize: {"100"}} }

func all[T any](ctx context.Context, r *repository, path string) ([]T, error) {
	var (
		entries []T
		budget  rest.Budget
	)
	for query := r.firstPage(); len(query) > 0; {
		var page []T
		answer, err := r.api.Read(ctx, path, query, &page)
		if err := cmp.Or(err, budget.Spend(answer)); err != nil {
			return nil, err
		}
		entries, query = append(entries, page...), nextPage(answer)
	}
	return entries, nil
}

var nextLink = regexp.MustCompile(`<[^>?]*\?([^>]*)>;\s*rel="next"`)

// nextPage takes only the query of the Link header. Its host is whatever the forge believes its own to be.
func nextPage(answer rest.Answer) url.Values {
	link := nextLink.FindStringSubmatch(answer.Header.Get("Link"))
	if link == nil {
		return nil
	}
	query, _ := url.ParseQuery(link[1])
	return query
}
