package rest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store/fault"
)

// The rule is tested on the function that decides. None of these addresses is dialled.
func TestOnlyPublicAddressesPass(t *testing.T) {
	for _, addr := range []string{
		"127.0.0.1", "127.9.9.9", "0.0.0.0", "0.1.2.3", "10.0.0.1", "172.16.0.1", "192.168.1.1", "169.254.0.1", "100.64.0.1",
		"192.0.0.1", "198.18.0.1", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff02::1",
		"::ffff:127.0.0.1", "::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::1", "2001::1",
	} {
		assert.False(t, public(netip.MustParseAddr(addr)), addr)
	}
	for _, addr := range []string{"203.0.113.7", "172.32.0.1", "100.128.0.1", "::ffff:203.0.113.7", "64:ff9b::203.0.113.7", "2001:db8::1"} {
		assert.True(t, public(netip.MustParseAddr(addr)), addr)
	}
}

func get(t *testing.T, base string, allowed ...string) error {
	t.Helper()
	client, err := NewGuard(allowed).Client(base, "the-token", http.Header{"X-Api-Key": {"the-token"}})
	if err == nil {
		_, err = client.Get(t.Context(), "items", nil)
	}
	return err
}

func serve(t *testing.T, handle http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func TestLoopbackNeedsToBeListed(t *testing.T) {
	base := serve(t, func(http.ResponseWriter, *http.Request) {})
	hostPort := strings.TrimPrefix(base, "http://")
	require.NoError(t, get(t, base, "127.0.0.1"))
	require.NoError(t, get(t, base, " "+hostPort))

	require.ErrorContains(t, get(t, base), "unencrypted")
	require.ErrorContains(t, get(t, base, "127.0.0.1:1"), "unencrypted")
	require.ErrorContains(t, get(t, "https://"+hostPort), "private address")
	byName := get(t, "https://"+strings.Replace(hostPort, "127.0.0.1", "localhost", 1), "127.0.0.1")
	require.ErrorContains(t, byName, "DOCKET_TRACKER_ALLOWED_HOSTS")
	assert.Equal(t, fault.TrackerRefused, fault.CodeOf(byName))
}

func TestARedirectIsNotFollowed(t *testing.T) {
	elsewhere := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the request went to another origin") })
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
	})
	assert.Equal(t, fault.TrackerRefused, fault.CodeOf(get(t, base, "127.0.0.1")))
}

func TestEachFailureHasItsCode(t *testing.T) {
	inTenMinutes := time.Now().Add(10 * time.Minute)
	reset := fmt.Sprint(inTenMinutes.Unix())
	for _, c := range []struct {
		status  int
		header  http.Header
		message string
		code    fault.Code
		wait    time.Duration
	}{
		{status: 401, code: fault.TrackerUnauthorized},
		{status: 403, header: http.Header{"X-Ratelimit-Remaining": {"9"}, "X-Ratelimit-Reset": {reset}}, code: fault.TrackerUnauthorized},
		{status: 403, header: http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {reset}}, code: fault.TrackerRateLimited, wait: 10 * time.Minute},
		{status: 403, header: http.Header{"Retry-After": {"300"}}, code: fault.TrackerRateLimited, wait: 5 * time.Minute},
		{status: 403, message: "You have exceeded a secondary rate limit", code: fault.TrackerRateLimited, wait: time.Minute},
		{status: 429, header: http.Header{"Retry-After": {inTenMinutes.UTC().Format(http.TimeFormat)}}, code: fault.TrackerRateLimited, wait: 10 * time.Minute},
		{status: 429, header: http.Header{"Retry-After": {"99999999"}}, code: fault.TrackerRateLimited, wait: time.Hour},
		{status: 422, code: fault.TrackerRefused},
		{status: 408, code: fault.TrackerUnavailable},
		{status: 502, code: fault.TrackerUnavailable},
	} {
		err := get(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
			for name, values := range c.header {
				w.Header()[name] = values
			}
			w.WriteHeader(c.status)
			fmt.Fprintf(w, `{"message": "%s for the-token"}`, c.message)
		}), "127.0.0.1")
		assert.Equal(t, c.code, fault.CodeOf(err), c)
		assert.InDelta(t, c.wait, tracker.RetryAfter(err), float64(30*time.Second), c)
		assert.Equal(t, c.code != fault.TrackerUnavailable, tracker.Refused(err), c)
		assert.NotContains(t, err.Error(), "the-token")
	}
}
