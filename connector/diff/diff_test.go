package diff_test

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/docket/docket/connector/diff"
	"github.com/docket/docket/connector/tracker"
)

var (
	start     = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)
	workspace = uuid.New()
	anyField  = rapid.SampledFrom([]tracker.Field{tracker.Title, tracker.Description})
)

// world is one item with its follower.
type world struct {
	item     tracker.Item
	snapshot diff.Snapshot
	echoes   []diff.Echo
}

func newWorld() *world {
	w := &world{item: tracker.Item{UpdatedAt: start, Fields: tracker.Fields{tracker.Title: "a", tracker.Description: "a"}}}
	w.snapshot = diff.Of(&w.item)
	return w
}

func (w *world) edit(field tracker.Field, value string, after time.Duration) {
	w.item.Fields = maps.Clone(w.item.Fields)
	w.item.Fields[field] = value
	w.item.UpdatedAt = w.item.UpdatedAt.Add(after)
}

func (w *world) write(field tracker.Field, value string, landed, answered bool) {
	sent := tracker.Fields{field: value}
	echo := diff.Echo{Before: w.item.Fields.Only(sent), BeforeAt: w.item.UpdatedAt, After: sent}
	if landed {
		w.edit(field, value, time.Second)
	}
	if landed && answered {
		echo.AfterAt = w.item.UpdatedAt
	}
	w.echoes = append(w.echoes, echo)
}

func (w *world) poll() []diff.Change {
	changes := w.snapshot.Compare(&w.item, w.echoes)
	w.echoes = nil
	return changes
}

func TestOwnWritesAreSilentAndPeoplesAreNot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w, edits := newWorld(), 0
		typed := map[string]bool{}
		latest := tracker.Fields{}
		t.Repeat(map[string]func(*rapid.T){
			"person": func(t *rapid.T) {
				edits++
				field, value := anyField.Draw(t, "field"), fmt.Sprint("typed ", edits)
				w.edit(field, value, time.Second)
				typed[value], latest[field] = true, value
			},
			"connector": func(t *rapid.T) {
				value := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "value")
				w.write(anyField.Draw(t, "field"), value, rapid.Bool().Draw(t, "landed"), rapid.Bool().Draw(t, "answered"))
			},
			"poll": func(t *rapid.T) {
				published := tracker.Fields{}
				for _, change := range w.poll() {
					require.True(t, typed[change.To], "%q is the connector's, or was published before", change.To)
					delete(typed, change.To)
					published[change.Field] = change.To
				}
				require.Equal(t, latest, published, "a person's last edit of each field is published, even if overwritten")
				clear(latest)
				require.Empty(t, w.poll())
			},
		})
	})
}

func TestAPersonUndoingTheConnectorsWriteIsPublished(t *testing.T) {
	w := newWorld()
	w.write(tracker.Title, "b", true, true)
	w.edit(tracker.Title, "a", time.Second)
	changes := w.poll()
	require.Len(t, changes, 1)
	assert.Equal(t, []string{"b", "a"}, []string{changes[0].From, changes[0].To})
}

func TestEachChangeHasOneIDOfItsOwn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld()
		ids := map[uuid.UUID]bool{w.snapshot.Creation().ID(workspace, "p", "1"): true}
		// All within one second of the tracker's clock, and back and forth between two values.
		for range rapid.IntRange(1, 20).Draw(t, "edits") {
			w.edit(anyField.Draw(t, "field"), rapid.SampledFrom([]string{"a", "b"}).Draw(t, "value"), 0)
			repeat := *w
			again := repeat.poll()
			for i, change := range w.poll() {
				id := change.ID(workspace, "p", "1")
				require.Equal(t, id, again[i].ID(workspace, "p", "1"))
				for _, id := range []uuid.UUID{id, change.ID(uuid.Max, "p", "1"), change.ID(workspace, "p1", ""), change.ID(workspace, "p", "2")} {
					require.False(t, ids[id])
					ids[id] = true
				}
			}
		}
		assert.False(t, ids[w.snapshot.Removal().ID(workspace, "p", "1")])
	})
}

func TestAnOlderReadIsStale(t *testing.T) {
	w := newWorld()
	before := w.item
	w.write(tracker.Title, "b", true, true)
	assert.True(t, w.snapshot.Stale(&before, w.echoes))
	assert.False(t, w.snapshot.Stale(&w.item, w.echoes))
	w.poll()
	assert.True(t, w.snapshot.Stale(&before, nil))
}

func TestOnlyPeoplesNewCommentsArePublished(t *testing.T) {
	own, foreign := uuid.New(), uuid.New()
	item := &tracker.Item{UpdatedAt: start, CommentCount: 1}
	snapshot := diff.Baseline(item)
	assert.False(t, snapshot.MayHaveNewComments(item))
	assert.True(t, snapshot.MayHaveNewComments(&tracker.Item{UpdatedAt: start, CommentCount: 2}))

	later := start.Add(time.Second)
	comments := []tracker.Comment{
		{ID: "1", Body: "before the binding", CreatedAt: start},
		{ID: "2", Body: "this workspace's", CreatedAt: later, Mark: own},
		{ID: "3", Body: "another workspace's", CreatedAt: later, Mark: foreign},
		{ID: "4", Body: "+1", CreatedAt: later},
		{ID: "5", Body: "+1", CreatedAt: later},
	}
	changes := snapshot.CompareComments(comments, map[uuid.UUID]bool{own: true})
	require.Len(t, changes, 3)
	assert.Equal(t, "another workspace's", changes[0].To)
	assert.NotEqual(t, changes[1].ID(workspace, "p", "1"), changes[2].ID(workspace, "p", "1"))
	assert.Empty(t, snapshot.CompareComments(comments, nil))
}
