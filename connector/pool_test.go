package connector_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestNoConnectionIsHeldWhileTheTrackerIsCalled(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	w.gitHub()
	// Background jobs come and go, while a connection that is held across the call would stay.
	idle := func() bool { return w.server.DB().Stat().AcquiredConns() == 0 }
	w.proxy.On(func(rw http.ResponseWriter, r *http.Request, pass http.Handler) {
		assert.Eventually(t, idle, 9*time.Second, time.Millisecond, "during %s %s", r.Method, r.URL.Path)
		pass.ServeHTTP(rw, r)
	})
	before := w.proxy.Count()

	w.ok(w.bind("ops", w.site.Project))
	// The first field's payload is read before the second calls the tracker.
	w.Must(`mutation($first: FileTrackerItemInput!, $second: FileTrackerItemInput!) {
		first: fileTrackerItem(input: $first) { item { link } } second: fileTrackerItem(input: $second) { created } }`,
		vars{"first": filing("disk", "run-1"), "second": filing("cpu", "run-1")})
	w.ok(w.comment("disk", "note", "run-2"))
	w.ok(w.update("disk", vars{"title": "Disk is full"}))
	w.read(true)
	assert.Greater(t, w.proxy.Count(), before+8)
}
