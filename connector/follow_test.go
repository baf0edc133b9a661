package connector_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/connector/connectortest"
	"github.com/docket/docket/server/servertest"
)

func TestPeopleAreHeardOnceAndTheConnectorNever(t *testing.T) {
	t.Parallel()
	for name, connect := range trackers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, often)
			connect(w)
			w.join(often)
			id := w.filed("disk")
			w.ok(w.comment("disk", "note", "run-2"))
			w.ok(w.update("disk", vars{"title": "Disk is full", "description": " It's <95%>\r\n", "state": "DONE", "priority": "URGENT"}))
			w.read(true)
			assert.Empty(t, w.events("ops"))

			var want []string
			expect := func(sweep bool, event string) {
				t.Helper()
				w.read(sweep)
				want = append(want, event)
				assert.Equal(t, want, w.events("ops"))
			}
			w.site.Retitle(t, id, "Disk is nearly full")
			expect(false, "ITEM_CHANGED | disk | title | Disk is full | Disk is nearly full")
			w.site.Retitle(t, id, "Disk is full")
			expect(false, "ITEM_CHANGED | disk | title | Disk is nearly full | Disk is full")
			w.site.Comment(t, id, "On it")
			expect(false, "ITEM_COMMENTED | disk | On it")
			w.site.Create(t, "Filed by a person")
			expect(false, "ITEM_CREATED | Filed by a person")
			w.site.Delete(t, id)
			if name == "DOCKET" { // The text goes to the trash with the issue.
				copy(want, []string{"ITEM_CHANGED | disk | title", "ITEM_CHANGED | disk | title", "ITEM_COMMENTED | disk"})
			}
			expect(name != "DOCKET", "ITEM_REMOVED | disk")
			assert.True(t, w.ok(w.file("disk", "run-3")).Get("item.deleted").Bool())
		})
	}
}

func TestTheFirstReadIsSilentButForWhatWasFiledHere(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	site, github := connectortest.GitHub(t)
	quiet, recent := github.Create(t, "Quiet"), github.Create(t, "Recent")
	github.Comment(t, recent, "Before the binding")
	github.Set(quiet, "comments", 7)
	github.Set(quiet, "updated_at", "2020-01-01T00:00:00Z")
	w.kind, w.site, w.proxy = "GITHUB", site, connectortest.NewProxy(t, site)
	w.proxy.On(func(rw http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.URL.Query().Has("creator") {
			pass.ServeHTTP(rw, r)
		} else {
			rw.WriteHeader(http.StatusBadGateway)
		}
	}, "state=all")
	w.ok(w.credentials(nil))
	w.ok(w.bind("ops", site.Project))
	github.Retitle(t, w.filed("disk"), "Edited at once")
	w.await("a failed read", "lastErrorAt")
	assert.Equal(t, "null", w.status().Get("reading").Raw)

	w.proxy.Heal()
	w.read(false)
	assert.Equal(t, "null", w.status().Get("lastError").Raw)
	assert.Zero(t, w.proxy.Count("/issues/"+quiet+"/comments"))
	github.Comment(t, recent, "After the binding")
	w.read(false)
	assert.Equal(t, []string{"ITEM_CHANGED | disk | title | About disk | Edited at once", "ITEM_COMMENTED | After the binding"}, w.events("ops"))

	comments := w.proxy.Count("/comments")
	w.read(true)
	assert.Equal(t, comments, w.proxy.Count("/comments"), "an item that did not change costs no request")
}

func TestAReadDuringAWriteHearsNoEcho(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	github := w.gitHub()
	// The follower reads the item between the tracker's write and its answer. The tracker also rewrites the title.
	w.proxy.On(func(rw http.ResponseWriter, r *http.Request, pass http.Handler) {
		if r.Method == http.MethodGet {
			pass.ServeHTTP(rw, r)
			return
		}
		answer := httptest.NewRecorder()
		pass.ServeHTTP(answer, r)
		if r.Method == http.MethodPatch {
			github.Set("2", "title", "Rewritten")
			answer = httptest.NewRecorder()
			r.Method, r.Body, r.ContentLength = http.MethodGet, http.NoBody, 0
			pass.ServeHTTP(answer, r)
		}
		for polls := w.proxy.Count("state=all") + 3; w.proxy.Count("state=all") < polls && t.Context().Err() == nil; {
			time.Sleep(time.Millisecond)
		}
		_, _ = answer.Body.WriteTo(rw)
	})
	assert.True(t, w.ok(w.file("disk", "run-1")).Get("created").Bool())
	w.ok(w.comment("disk", "note", "run-2"))
	w.ok(w.update("disk", vars{"title": "As sent"}))
	w.read(false)
	assert.Empty(t, w.events("ops"))
}

func TestAnotherWorkspacesWritesAreHeard(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	w.docket()
	w.ok(w.bind("audit", w.site.Project))
	servertest.Eventually(t, "the first read", func() bool {
		return w.Must(`{ workspace(id: "audit") { trackerStatus { reading { readAt } } } }`, nil).Get("workspace.trackerStatus.reading").IsObject()
	})
	w.filed("disk")
	w.ok(w.comment("disk", "note", "run-2"))
	servertest.Eventually(t, "both events", func() bool { return len(w.events("audit")) == 2 })
	assert.Equal(t, []string{"ITEM_CREATED | About disk", "ITEM_COMMENTED | Seen by run-2"}, w.events("audit"))
	assert.Empty(t, w.events("ops"))
}

func TestOnlyADirectReadOfALivingProjectProvesADeletion(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	plane := w.plane()
	plane.Archive(t, w.filed("archived"))
	w.filed("disk")
	plane.Create(t, "Filed by a person")
	w.read(true)

	plane.ArchiveProject()
	w.sql("UPDATE tracker_follower SET sweep_asked_at = now()")
	assert.Contains(t, w.await("the sweep to fail", "lastError").String(), "archived")
	assert.Equal(t, []string{"ITEM_CREATED | Filed by a person"}, w.events("ops"))
	assert.JSONEq(t, `[false, false]`, w.Must(`{ workspace(id: "ops") { trackerItems { nodes { deleted } } } }`, nil).Get("workspace.trackerItems.nodes.#.deleted").Raw)
}

func TestARateLimitPausesTheFollower(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	plane := w.plane()

	// A short limit is waited out inside the read, which goes on with the very request that was refused.
	var limited atomic.Bool
	w.proxy.On(func(rw http.ResponseWriter, r *http.Request, pass http.Handler) {
		if limited.CompareAndSwap(false, true) {
			connectortest.Answer(http.StatusTooManyRequests, "Retry-After", "1")(rw, r, pass)
		} else {
			pass.ServeHTTP(rw, r)
		}
	}, "/comments")
	plane.Create(t, "Heard after the pause")
	w.read(false)
	assert.Equal(t, 2, w.proxy.Count("/comments"))
	assert.Equal(t, []string{"ITEM_CREATED | Heard after the pause"}, w.events("ops"))

	w.proxy.On(connectortest.Answer(http.StatusTooManyRequests, "Retry-After", "900"))
	assert.Contains(t, w.await("the limit", "lastError").String(), "rate limit")
	requests := w.proxy.Count()
	assert.Equal(t, http.StatusNoContent, w.deliver("/webhooks/plane/acme", webhookSecret, "{}"))
	assert.Never(t, func() bool { return w.proxy.Count() > requests }, 8*often, often, "not even a webhook ends the pause")
}

func TestOneFailingItemHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	github := w.gitHub()
	failing, sound := w.filed("disk"), w.filed("cpu")
	w.proxy.On(connectortest.Answer(http.StatusInternalServerError), "/issues/"+failing+"/comments")
	github.Comment(t, sound, "Heard at once")
	github.Comment(t, failing, "Heard later")
	w.read(false)
	assert.Contains(t, w.status().Get("lastError").String(), "500")
	w.proxy.Heal()
	w.read(false)
	assert.Equal(t, []string{"ITEM_COMMENTED | cpu | Heard at once", "ITEM_COMMENTED | disk | Heard later"}, w.events("ops"))
}

func TestBindingAnotherProjectStartsOver(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	github := w.gitHub()
	id, first := w.filed("disk"), w.site
	w.plane()
	assert.Equal(t, w.site.Project, w.status().Get("reading.project").String())
	assert.Equal(t, "null", w.status().Get("reading.cursorAt").Raw)
	elsewhere := w.ok(w.file("disk", "run-2")).Get("item")
	assert.Equal(t, id, elsewhere.Get("itemId").String())
	assert.Equal(t, "null", elsewhere.Get("link").Raw)
	w.refused("TRACKER_NOT_FILED", w.comment("disk", "note", "run-2"))

	github.Delete(t, id)
	w.connect("GITHUB", first)
	assert.True(t, w.ok(w.file("disk", "run-3")).Get("item.deleted").Bool())
	assert.Empty(t, w.events("ops"))
}

func TestALateCommitIsFoundAndAnOldBurstIsNotListedForEver(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	github := w.gitHub()
	w.filed("disk")
	w.filed("cpu")
	w.read(false)
	cursor := w.status().Get("reading.cursorAt").Time()

	w.enable(false)
	id := github.Create(t, "Committed late")
	github.Set(id, "updated_at", cursor.Add(-time.Minute).Format(time.RFC3339))
	w.enable(true)
	w.read(false)
	assert.Equal(t, []string{"ITEM_CREATED | Committed late"}, w.events("ops"))
	assert.Equal(t, cursor, w.status().Get("reading.cursorAt").Time(), "the cursor never moves back")

	fromCursor := "since=" + url.QueryEscape(cursor.Format(time.RFC3339))
	assert.Zero(t, w.proxy.Count(fromCursor))
	w.sql("UPDATE tracker_follower SET stirred_at = stirred_at - interval '3 minutes'")
	servertest.Eventually(t, "a poll with no look-back", func() bool { return w.proxy.Count(fromCursor) > 0 })
}

func TestAnUpdateThatNeverLandedHidesNoLaterEdit(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	github := w.gitHub()
	id := w.filed("disk")
	w.enable(false)
	// No poll lists the item any more.
	github.Set(id, "updated_at", "2020-01-01T00:00:00Z")
	w.sql(`UPDATE tracker_snapshot SET content = convert_to(jsonb_set(convert_from(content, 'UTF8')::jsonb, '{updatedAt}', '"2020-01-01T00:00:00Z"')::text, 'UTF8')`)
	w.enable(true)
	w.filed("cpu")
	w.read(false)

	w.proxy.On(connectortest.Answer(http.StatusBadGateway), "PATCH")
	w.refused("TRACKER_UNAVAILABLE", w.update("disk", vars{"state": "DONE"}))
	w.sql("UPDATE tracker_write SET settled_at = now()")
	w.read(false)
	reads := w.proxy.Count("/issues/" + id)
	github.Set(id, "state", "closed")
	w.read(false)
	assert.Equal(t, []string{"ITEM_CHANGED | disk | state | TODO | DONE"}, w.events("ops"))
	assert.Equal(t, reads, w.proxy.Count("/issues/"+id), "one direct read settles the write")
}

func TestAWriteThatGets404DeletesNothing(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	w.gitHub()
	w.filed("disk")
	// GitHub answers so to a token that may read a public repository and not write to it.
	w.proxy.On(connectortest.Answer(http.StatusNotFound), "PATCH")
	w.refused("TRACKER_REFUSED", w.update("disk", vars{"title": "Other"}))
	w.proxy.Heal()
	assert.False(t, w.ok(w.update("disk", vars{"title": "Other"})).Get("item.deleted").Bool())
	w.read(false)
	assert.Empty(t, w.events("ops"))
}

func TestCommentsThatFailInTheFirstReadMakeNoOldItemNew(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	site, github := connectortest.GitHub(t)
	id := github.Create(t, "From before the binding")
	github.Comment(t, id, "As old")
	w.kind, w.site, w.proxy = "GITHUB", site, connectortest.NewProxy(t, site)
	w.proxy.On(connectortest.Answer(http.StatusInternalServerError), "/comments")
	w.ok(w.credentials(nil))
	w.ok(w.bind("ops", site.Project))
	w.await("the first read", "reading.readAt")
	w.proxy.Heal()
	w.read(false)
	assert.Empty(t, w.events("ops"))
}

func TestADeletionIsHeardBeforeTheFollowerHasACursor(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	w.docket()
	w.site.Delete(t, w.filed("disk"))
	w.read(false)
	assert.Equal(t, []string{"ITEM_REMOVED | disk"}, w.events("ops"))
}
