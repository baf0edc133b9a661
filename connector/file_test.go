package connector_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/connector/connectortest"
	"github.com/docket/docket/connector/tracker"
)

func TestEachKeyWritesOnce(t *testing.T) {
	t.Parallel()
	for name, connect := range trackers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, often)
			connect(w)
			first := w.ok(w.file("disk", "run-1", vars{"description": "It is <full>", "priority": "HIGH", "labels": []string{"Automation", "disk"}}))
			assert.True(t, first.Get("created").Bool())
			assert.Contains(t, first.Get("item.link").String(), first.Get("item.number").String())
			id := first.Get("item.itemId").String()
			held, err := w.site.Open(t).Get(t.Context(), tracker.Ref{ID: id})
			require.NoError(t, err)
			assert.Subset(t, held.Fields, tracker.Fields{"title": "About disk", "description": "It is <full>", "labels": `["automation","disk"]`})

			again := w.ok(w.file(" disk ", "run-2"))
			assert.False(t, again.Get("created").Bool())
			assert.Equal(t, first.Get("item").Raw, again.Get("item").Raw, "a run joins the chains only by commenting")

			for _, key := range []string{"first", "first", "second"} {
				assert.JSONEq(t, `["run-1", "run-2"]`, w.ok(w.comment("disk", key, "run-2")).Get("item.chains").Raw)
			}
			assert.Equal(t, 2, w.comments(id))
			for range 2 {
				w.ok(w.update("disk", vars{"title": "Solved", "description": "a  b\r\n", "state": "CANCELLED", "priority": "LOW"}))
			}
			assert.Equal(t, []string{"Solved"}, w.titles())
			assert.Equal(t, int64(3), w.status().Get("writes.0.count").Int(), "two comments, and the one update that differed")

			w.site.Delete(t, id)
			assert.Contains(t, w.refused("TRACKER_NOT_FILED", w.comment("disk", "third", "run-3")).Get("message").String(), "deleted")
			w.refused("TRACKER_NOT_FILED", w.update("disk", vars{"title": "Too late"}))
			assert.True(t, w.ok(w.file("disk", "run-4")).Get("item.deleted").Bool())
			assert.Empty(t, w.titles())
			assert.Equal(t, []string{"ITEM_REMOVED | disk"}, w.events("ops"))
		})
	}
}

func TestNothingIsFiledUnboundOrSwitchedOff(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	w.refused("TRACKER_UNBOUND", w.file("disk", "run-1"))
	w.gitHub()
	w.filed("disk")
	w.enable(false)
	w.refused("TRACKER_DISABLED", w.file("disk", "run-1"))
	w.refused("TRACKER_DISABLED", w.file("cpu", "run-1"))
	w.refused("TRACKER_DISABLED", w.comment("disk", "note", "run-1"))
	w.enable(true)
	assert.JSONEq(t, `["run-2"]`, w.ok(w.file("cpu", "run-2")).Get("item.chains").Raw, "the refused call left no claim")
	w.refused("TRACKER_NOT_FILED", w.comment("memory", "note", "run-1"))
	w.ok(w.comment("disk", "note", "run-1"))
	w.refused("ALREADY_EXISTS", w.comment("cpu", "note", "run-1"))
}

func TestBadInputNamesItsField(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	w.gitHub()
	for field, value := range map[string]any{
		"key": " ", "chain": strings.Repeat("c", 256), "title": "a\x00b", "description": "\x00", "labels": []string{""}, "workspaceId": "no spaces",
	} {
		assert.Equal(t, "input."+field, w.refused("INVALID_INPUT", w.file("disk", "run-1", vars{field: value})).Get("extensions.field").String())
	}
	assert.Zero(t, w.proxy.Count("POST"))
	wide := strings.Repeat("🔥", 255)
	assert.Equal(t, wide, w.ok(w.file(wide, wide, vars{"title": wide})).Get("item.chains.0").String())
}

func TestARefusalFreesTheClaimAndAFailureKeepsIt(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	w.gitHub()
	for _, c := range []struct {
		answer    connectortest.Interceptor
		code      string
		retryable bool
	}{
		{connectortest.Answer(http.StatusUnprocessableEntity), "TRACKER_REFUSED", false},
		{connectortest.Answer(http.StatusUnauthorized), "TRACKER_UNAUTHORIZED", false},
		{connectortest.Answer(http.StatusForbidden, "Retry-After", "7"), "TRACKER_RATE_LIMITED", true},
		{connectortest.Answer(http.StatusBadGateway), "TRACKER_UNAVAILABLE", true},
	} {
		w.proxy.On(c.answer, "POST")
		assert.Equal(t, c.retryable, w.refused(c.code, w.file("disk", "run of "+c.code)).Get("extensions.retryable").Bool(), c.code)
	}
	w.proxy.Heal()
	assert.Positive(t, w.refused("TRACKER_CLAIMED", w.file("disk", "run-2")).Get("extensions.retryAfterSeconds").Int())
	w.expireClaims()
	retaken := w.ok(w.file("disk", "run-2"))
	assert.True(t, retaken.Get("created").Bool())
	assert.JSONEq(t, `["run of TRACKER_UNAVAILABLE"]`, retaken.Get("item.chains").Raw)
}

func TestTheCapCountsFailedAttempts(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	w.gitHub()
	w.filed("disk")
	w.filed("cpu")
	w.proxy.On(connectortest.Answer(http.StatusUnprocessableEntity), "PATCH")
	for i := range 10 {
		w.refused("TRACKER_REFUSED", w.update("disk", vars{"title": "Other"}))
		w.ok(w.comment("disk", fmt.Sprint(i), "run-1"))
	}
	w.proxy.Heal()
	assert.Greater(t, w.refused("TRACKER_LOOP", w.comment("disk", "one more", "run-1")).Get("extensions.retryAfterSeconds").Int(), int64(3000))
	w.refused("TRACKER_LOOP", w.update("disk", vars{"title": "Other"}))
	w.ok(w.comment("disk", "9", "run-1"))
	w.ok(w.update("disk", vars{"title": "About disk", "priority": "HIGH", "state": "STARTED"}))
	w.ok(w.comment("cpu", "on another item", "run-1"))
	assert.JSONEq(t, `[20, 1]`, w.status().Get("writes.#.count").Raw)

	w.sql("UPDATE tracker_write SET created_at = created_at - interval '1 hour'")
	w.ok(w.comment("disk", "one more", "run-1"))
	assert.JSONEq(t, `[1]`, w.status().Get("writes.#.count").Raw)
}

func TestAKeyThatTheLedgerLostIsFoundInTheTracker(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	github := w.gitHub()
	id := w.filed("disk")
	github.Set(id, "updated_at", "2020-01-01T00:00:00Z")
	github.Create(t, "Moves the cursor far past it")
	w.read(false)
	for _, table := range []string{"tracker_chain", "tracker_item", "tracker_claim"} {
		w.sql("DELETE FROM " + table)
	}
	found := w.ok(w.file("disk", "run-2"))
	assert.False(t, found.Get("created").Bool())
	assert.Equal(t, id, found.Get("item.itemId").String())
}
