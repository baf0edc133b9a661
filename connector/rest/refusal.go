package rest

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store/fault"
)

// unreached explains a request that got no whole answer.
func (c *Client) unreached(err error) error {
	if errors.Is(err, errNotPublic) {
		return tracker.Fail(fault.TrackerRefused,
			"%s is a private address. List the host in DOCKET_TRACKER_ALLOWED_HOSTS to allow it.", c.base.Host)
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return tracker.Fail(fault.TrackerRefused, "The certificate of %s is not trusted.", c.base.Host)
	}
	what := "the connection failed"
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		what = "its name does not resolve"
	} else if late, ok := errors.AsType[net.Error](err); ok && late.Timeout() {
		what = "it took too long"
	}
	failure := tracker.Fail(fault.TrackerUnavailable, "The tracker at %s did not answer: %s.", c.base.Host, what)
	failure.Cause = err
	return failure
}

// refusal explains a status that is no success.
func (c *Client) refusal(a Answer) error {
	switch {
	case a.Status/100 == 2:
		return nil
	case a.limited():
		return tracker.FailFor(a.wait(), fault.TrackerRateLimited, "The tracker's rate limit is used up.")
	case a.Status == http.StatusUnauthorized, a.Status == http.StatusForbidden:
		return tracker.Fail(fault.TrackerUnauthorized, "The tracker refused the token with HTTP %d%s.", a.Status, c.quote(a))
	case a.Status/100 == 3:
		return tracker.Fail(fault.TrackerRefused,
			"The tracker redirects the request with HTTP %d. Give its present address, and the project's present name.", a.Status)
	case a.Status/100 == 4 && a.Status != http.StatusRequestTimeout:
		return tracker.Fail(fault.TrackerRefused, "The tracker refused the request with HTTP %d%s.", a.Status, c.quote(a))
	default:
		return tracker.Fail(fault.TrackerUnavailable, "The tracker failed with HTTP %d.", a.Status)
	}
}

// quote returns the start of the tracker's own explanation. Only JSON is one: other bodies are a proxy's pages.
func (c *Client) quote(a Answer) string {
	if !json.Valid(a.Body) {
		return ""
	}
	const longest = 300
	text := strings.ReplaceAll(strings.TrimSpace(string(a.Body)), c.token, "[token]")
	return ": " + strings.ToValidUTF8(text[:min(len(text), longest)], "")
}

// limited also knows GitHub's limits, which come as 403, the secondary one at times with nothing but its message.
func (a Answer) limited() bool {
	return a.Status == http.StatusTooManyRequests || a.Status == http.StatusForbidden &&
		(a.Header.Get("Retry-After") != "" || a.spent() || strings.Contains(string(a.Body), "secondary rate limit"))
}

func (a Answer) spent() bool { return a.Header.Get("X-Ratelimit-Remaining") == "0" }

// wait returns how long a limit lasts: at most an hour, so that a wrong header cannot stop a follower for good.
func (a Answer) wait() time.Duration {
	wait := time.Minute
	after := a.Header.Get("Retry-After")
	if seconds, err := strconv.ParseInt(after, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(after); err == nil {
		wait = time.Until(at)
	} else if reset, err := strconv.ParseInt(a.Header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && a.spent() {
		wait = time.Until(time.Unix(reset, 0))
	}
	return min(wait, time.Hour)
}
