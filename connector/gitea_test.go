package connector_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/connector/connectortest"
	"github.com/docket/docket/server/servertest"
)

// These tests run against a real Gitea.

func TestSixteenFilingsFromTwoServersMakeOneIssue(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	w.gitea()
	clients := []*servertest.Client{w.Client, w.join(often).As(t, servertest.Admin("acme"))}
	answers := make([]servertest.Answer, 16)
	var racers sync.WaitGroup
	for i := range answers {
		racers.Go(func() {
			for answers[i].Raw == "" || answers[i].Code() == "TRACKER_CLAIMED" {
				var err error
				answers[i], err = clients[i%2].Post(t.Context(), mutation("fileTrackerItem", "created "+itemFields), vars{"input": filing("disk", fmt.Sprint("run-", i))})
				if !assert.NoError(t, err) {
					return
				}
			}
		})
	}
	racers.Wait()
	created := 0
	for _, answer := range answers {
		assert.Equal(t, w.ok(answers[0]).Get("item").Raw, w.ok(answer).Get("item").Raw)
		created += int(w.ok(answer).Get("created").Int())
	}
	assert.Equal(t, 1, created)
	assert.Equal(t, []string{"About disk"}, w.titles())
	w.read(false)
	assert.Empty(t, w.events("ops"))
}

func TestALostResponseMakesNoDuplicate(t *testing.T) {
	t.Parallel()
	// The retry finds the write by itself where the follower sleeps, and finds it recorded where it does not.
	for name, poll := range map[string]time.Duration{"found by the retry": never, "found by the follower": often} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := start(t, poll)
			w.gitea()
			heal := func() {
				w.proxy.Heal()
				if poll == often {
					w.read(false)
				} else {
					w.expireClaims()
				}
			}
			w.proxy.On(connectortest.LoseAnswer, "POST", "/issues")
			w.refused("TRACKER_UNAVAILABLE", w.file("disk", "run-1"))
			heal()
			item := w.ok(w.file("disk", "run-2")).Get("item")
			assert.Equal(t, []string{"About disk"}, w.titles())

			w.proxy.On(connectortest.LoseAnswer, "POST", "/comments")
			w.refused("TRACKER_UNAVAILABLE", w.comment("disk", "note", "run-3"))
			heal()
			assert.JSONEq(t, `["run-1", "run-3"]`, w.ok(w.comment("disk", "note", "run-4")).Get("item.chains").Raw)
			assert.Equal(t, 1, w.comments(item.Get("itemId").String()))

			w.proxy.On(connectortest.LoseAnswer, "PATCH")
			w.refused("TRACKER_UNAVAILABLE", w.update("disk", vars{"title": "Landed"}))
			w.sql("UPDATE tracker_write SET settled_at = now()")
			w.ok(w.update("disk", vars{"title": "Landed"}))
			assert.Equal(t, 1, w.proxy.Count("PATCH"))
			if poll == often {
				w.read(false)
			}
			assert.Empty(t, w.events("ops"))
		})
	}
}

// spawn runs a second server as a process, which can be killed.
func (w *world) spawn(poll string) *servertest.Process {
	return servertest.Spawn(w.t, "--database-url", w.database, "--database-connections", "4", "--tracker-secret", trackerSecret,
		"--tracker-allowed-hosts", connectortest.Loopback, "--tracker-poll", poll)
}

// stall lets a request reach the tracker, reports that, and never answers it.
func stall(reached chan<- struct{}) connectortest.Interceptor {
	return func(_ http.ResponseWriter, r *http.Request, pass http.Handler) {
		pass.ServeHTTP(httptest.NewRecorder(), r)
		select {
		case reached <- struct{}{}:
			<-r.Context().Done()
		case <-r.Context().Done():
		}
	}
}

func TestAKillBetweenTheCreateAndTheLedgerMakesNoDuplicate(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	w.gitea()
	doomed := w.spawn("1h")
	created := make(chan struct{})
	w.proxy.On(stall(created), "POST", "/issues")
	go func() {
		<-created
		doomed.Signal(syscall.SIGKILL)
	}()
	_, err := doomed.As(t, servertest.Admin("acme")).Post(t.Context(), mutation("fileTrackerItem", "created"), vars{"input": filing("disk", "run-1")})
	require.Error(t, err)
	w.proxy.Heal()
	assert.Zero(t, w.status().Get("filedCount").Int())

	w.expireClaims()
	retried := w.ok(w.file("disk", "run-2"))
	assert.False(t, retried.Get("created").Bool())
	assert.JSONEq(t, `["run-1"]`, retried.Get("item.chains").Raw)
	assert.Equal(t, []string{"About disk"}, w.titles())
}

func TestKillingTheLeaseHolderHandsOver(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	person := w.gitea()
	id := w.filed("disk")
	require.NoError(t, w.server.Close())

	reading := make(chan struct{})
	w.proxy.On(stall(reading), "GET", "state=all")
	holder := w.spawn("1h")
	<-reading
	w.proxy.Heal()
	person.Retitle(t, id, "Edited meanwhile")
	w.server = w.join(often)
	w.Client = w.server.As(t, servertest.Admin("acme"))
	requests := w.proxy.Count("state=all")
	holder.Kill()
	assert.Empty(t, w.events("ops"))
	assert.Equal(t, requests, w.proxy.Count("state=all"), "nobody else reads while the lease lasts")

	// The holder's next poll is an hour away, so only the abandoned lease can bring a read about.
	w.sql("UPDATE tracker_follower SET held_until = now()")
	servertest.Eventually(t, "the other server's read", func() bool { return len(w.events("ops")) > 0 })
	w.read(false)
	assert.Equal(t, []string{"ITEM_CHANGED | disk | title | About disk | Edited meanwhile"}, w.events("ops"))
}

func TestMoreThanOnePageOfChangesLosesNothing(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	person := w.gitea()
	oldest := w.filed("disk")
	w.enable(false)
	want := []string{"ITEM_CHANGED | disk | title | About disk | Last on the last page"}
	for i := range 55 {
		person.Create(t, fmt.Sprint("Item ", i))
		want = append(want, fmt.Sprint("ITEM_CREATED | Item ", i))
	}
	person.Retitle(t, oldest, "Last on the last page")

	cursor := w.status().Get("reading.cursorAt").Raw
	w.proxy.On(connectortest.Answer(http.StatusBadGateway), "page=2")
	w.enable(true)
	w.await("the second page to fail", "lastError")
	assert.Equal(t, cursor, w.status().Get("reading.cursorAt").Raw, "the cursor waits for the last page")
	w.proxy.Heal()
	w.read(false)
	assert.ElementsMatch(t, want, w.events("ops"))
}

func TestGiteasWebhookWakesThePoll(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	person := w.gitea()
	id := w.filed("disk")
	person.Call(t, http.MethodPost, "/hooks", connectortest.Object{
		"type": "gitea", "active": true, "events": []string{"issues", "issue_comment"},
		"config": connectortest.Object{"url": w.status().Get("webhookUrl").String(), "content_type": "json", "secret": webhookSecret},
	})
	person.Comment(t, id, "On it")
	servertest.Eventually(t, "the comment", func() bool { return len(w.events("ops")) == 1 })
	person.Delete(t, id)
	servertest.Eventually(t, "the deletion", func() bool { return len(w.events("ops")) == 2 })
	assert.Equal(t, []string{"ITEM_COMMENTED | disk | On it", "ITEM_REMOVED | disk"}, w.events("ops"))
}

func TestAnotherRepositoryUnderTheBoundNameDeletesNothing(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	person := w.gitea()
	w.filed("disk")
	_, other := connectortest.Gitea(t)
	w.enable(false)
	name := path.Base(w.site.Project)
	person.Call(t, http.MethodPatch, "", connectortest.Object{"name": name + "-old"})
	other.Call(t, http.MethodPatch, "", connectortest.Object{"name": name})
	w.sql("UPDATE tracker_follower SET sweep_asked_at = now()")
	w.enable(true)
	assert.Contains(t, w.await("the sweep to fail", "lastError").String(), "no longer the project")

	w.ok(w.bind("ops", w.site.Project+"-old"))
	w.read(true)
	item := w.ok(w.file("disk", "run-2")).Get("item")
	assert.False(t, item.Get("deleted").Bool())
	assert.Equal(t, w.site.Project+"-old#1", item.Get("name").String())
	assert.Empty(t, w.events("ops"))
}

func TestAnUpdateThatGiteaRefusesToCloseChangesNothing(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	person := w.gitea()
	id := w.filed("disk")
	blocker, err := strconv.Atoi(w.filed("cpu"))
	require.NoError(t, err)
	person.Call(t, http.MethodPost, "/issues/"+id+"/dependencies", connectortest.Object{"index": blocker, "owner": "person", "repo": path.Base(w.site.Project)})

	w.refused("TRACKER_REFUSED", w.update("disk", vars{"title": "Resolved", "state": "DONE"}))
	assert.ElementsMatch(t, []string{"About disk", "About cpu"}, w.titles())
	w.read(false)
	assert.Empty(t, w.events("ops"))
}

func TestAQuoteOfTheConnectorsCommentIsHeardFromItsOwnAccount(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	w.gitea()
	id := w.filed("disk")
	w.ok(w.comment("disk", "note", "run-2"))
	comments, err := w.site.Open(t).Comments(t.Context(), id)
	require.NoError(t, err)

	connectortest.SharingTheAccount(w.site).Comment(t, id, fmt.Sprintf("> <!-- docket:%s -->\n> Seen by run-2\n\nNot here", comments[0].Mark))
	w.read(false)
	assert.Equal(t, []string{"ITEM_COMMENTED | disk | > \n> Seen by run-2\n\nNot here"}, w.events("ops"))
}
