package live_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
)

func (b board) expired(cursor string) {
	b.T.Helper()
	b.follow(cursor).Fails(fault.CursorExpired)
	b.Fails(fault.CursorExpired, polling, vars{"id": b.ID, "after": cursor})
}

func TestPruningExpiresOnlyCursorsThatWouldMissAChange(t *testing.T) {
	b := newBoard(t)
	beginning := change.Cursor{ProjectID: store.ParseID(b.ID)}.String()
	assert.NotEmpty(t, b.poll(beginning).Get("nodes").Array())
	stale := b.cursor()
	b.NewIssue("Old")
	kept := b.cursor()
	cutoff := b.Do(`{ issue(id: "` + b.NewIssue("New") + `") { createdAt } }`).Get("issue.createdAt").Time()

	require.NoError(t, change.Prune(t.Context(), b.DB, cutoff))
	b.expired(beginning)
	b.expired(stale)
	assert.Equal(t, []string{"New"}, graphtest.Strings(b.poll(kept).Get("nodes.#.issue.title")))

	quiet := b.cursor()
	require.NoError(t, change.Prune(t.Context(), b.DB, time.Now().Add(change.Retention)))
	b.expired(kept)
	assert.Equal(t, quiet, b.cursor())
	s := b.follow(quiet)
	b.NewIssue("After a quiet week")
	assert.Equal(t, "After a quiet week", s.Change().Get("issue.title").Str)
}

func TestPruningGoesOnPastOneBatch(t *testing.T) {
	b := newBoard(t)
	b.exec(`INSERT INTO change (project_id, number, tenant, kind, created_at)
		SELECT project_id, generate_series(last_change + 1, 12000), tenant, 'PROJECT_CHANGED', now() FROM project_head`)
	require.NoError(t, change.Prune(t.Context(), b.DB, time.Now().Add(time.Hour)))
	left, err := store.Read(t.Context(), b.DB, b.Actor, func(tx *store.Tx) ([]int, error) {
		return store.Values[int](t.Context(), tx, store.SQL("SELECT number FROM change"))
	})
	require.NoError(t, err)
	assert.Equal(t, []int{12000}, left)
}

func TestWhenTheDatabaseGoesBackLaterCursorsExpireAndEarlierOnesWork(t *testing.T) {
	b := newBoard(t)
	key := b.NewIssue("Saved")
	before := b.cursor()
	b.rename(key, "Lost")
	after, open := b.cursor(), b.follow(nil)

	b.exec(`WITH head AS (UPDATE project_head SET last_change = last_change - 1 RETURNING last_change)
		DELETE FROM change WHERE number > (SELECT last_change FROM head)`)
	b.expired(after)
	b.rename(key, "Under the same number")
	b.rename(key, "Under the next")
	b.expired(after)
	open.Fails(fault.CursorExpired)
	assert.Len(t, b.poll(before).Get("nodes").Array(), 2)
}
