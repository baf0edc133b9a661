// Package rest calls a tracker's JSON API at an address that a tenant chose, and turns its failures into faults.
package rest

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store/fault"
)

// maxAnswer holds a page of a hundred items with the longest descriptions that trackers accept in practice.
const maxAnswer = 64 << 20

// Client calls one API. It takes paths and never addresses, so its token can reach no other origin.
type Client struct {
	guard  *Guard
	base   *url.URL
	header http.Header
	token  string
}

// Client returns a client for the API under base, which sends the header with every request.
// It keeps the token out of the errors that it returns.
func (g *Guard) Client(base, token string, header http.Header) (*Client, error) {
	u, err := url.Parse(base)
	if err != nil {
		return nil, tracker.Fail(fault.TrackerRefused, "The tracker's address is not a URL.")
	}
	if u.Scheme != "https" && !g.allows(u.Hostname(), cmp.Or(u.Port(), "80")) {
		return nil, tracker.Fail(fault.TrackerRefused,
			"The token would reach %s unencrypted. Use https, or list the host in DOCKET_TRACKER_ALLOWED_HOSTS.", u.Host)
	}
	header = header.Clone()
	header.Set("User-Agent", "Docket")
	header.Set("Accept", "application/json")
	return &Client{guard: g, base: u, header: header, token: token}, nil
}

// Answer is what the tracker sent back. Its status is 0 where it sent nothing.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// Get reads a path under the API's base.
func (c *Client) Get(ctx context.Context, path string, query url.Values) (Answer, error) {
	return c.do(ctx, http.MethodGet, path, query, nil)
}

// Send writes a value as JSON.
func (c *Client) Send(ctx context.Context, method, path string, value any) (Answer, error) {
	body, err := json.Marshal(value)
	if err != nil {
		return Answer{}, err
	}
	return c.do(ctx, method, path, nil, body)
}

// do returns an error for any status but 2xx, beside the answer itself.
func (c *Client) do(ctx context.Context, method, path string, query url.Values, body []byte) (Answer, error) {
	target := c.base.JoinPath(path)
	target.RawQuery = query.Encode()
	req, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return Answer{}, err
	}
	req.Header = c.header.Clone()
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	res, err := c.guard.http.Do(req)
	if err != nil {
		return Answer{}, c.unreached(err)
	}
	defer res.Body.Close()
	answer := Answer{Status: res.StatusCode, Header: res.Header}
	if answer.Body, err = io.ReadAll(io.LimitReader(res.Body, maxAnswer+1)); err != nil {
		return Answer{}, c.unreached(err)
	}
	if len(answer.Body) > maxAnswer {
		return Answer{}, tracker.Fail(fault.TrackerUnavailable, "The tracker's answer is over %d MiB.", maxAnswer>>20)
	}
	return answer, c.refusal(answer)
}

// Budget bounds a list that is read whole, since the host may be one that a tenant made to never stop.
type Budget struct{ pages, bytes int }

// Spend counts a page against the budget.
func (b *Budget) Spend(page Answer) error {
	const maxPages = 1000
	if b.pages, b.bytes = b.pages+1, b.bytes+len(page.Body); b.pages > maxPages || b.bytes > maxAnswer {
		return tracker.Fail(fault.TrackerRefused, "A list in the tracker has over %d pages or %d MiB.", maxPages, maxAnswer>>20)
	}
	return nil
}

// Decode reads the JSON that a tracker sent about an item, or about none where itemID is empty.
func Decode(itemID string, body []byte, into any) error {
	err := json.Unmarshal(body, into)
	if err == nil {
		return nil
	}
	reason := "it is not the JSON of this tracker's API"
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		reason = wrong.Field + " has an unexpected type"
	}
	return &tracker.UnreadableError{ItemID: itemID, Payload: body, Reason: reason}
}

// Read gets a path and decodes its answer.
func (c *Client) Read(ctx context.Context, path string, query url.Values, into any) (Answer, error) {
	answer, err := c.Get(ctx, path, query)
	if err != nil {
		return answer, err
	}
	return answer, Decode("", answer.Body, into)
}
