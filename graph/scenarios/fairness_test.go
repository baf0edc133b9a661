package scenarios

import (
	"context"
	"fmt"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/storetest"
)

// onTwoServers returns a project, and a second server's client on the same database.
func onTwoServers(t *testing.T) (project, *graphtest.Client) {
	t.Parallel()
	url := storetest.URL(t)
	return project{graphtest.On(t, storetest.Open(t, url)).NewProject("WEB")}, graphtest.On(t, storetest.Open(t, url))
}

func (p project) inAnotherTenant() project {
	admin := access.System("other")
	admin.Subject = "admin"
	return project{p.As(admin).NewProject("WEB")}
}

func (p project) holdLock(db *store.DB) (release func()) {
	return storetest.Hold(p.T, db, p.Actor, func(ctx context.Context, tx *store.Tx) error { return tx.LockProjects(ctx, store.ParseID(p.ID)) })
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, time.Millisecond)
}

func TestSlowReadsLeaveConnectionsToEveryoneElse(t *testing.T) {
	p, there := onTwoServers(t)
	other, hog := p.inAnotherTenant(), p.as("hog", access.Viewer)
	key, otherKey := p.NewIssue("A"), other.NewIssue("A")
	hog.Do(`{ viewer { id } }`)
	release := storetest.Stall(t, there.DB, "stored_attachment")
	const reads = 50
	var slow sync.WaitGroup
	for range reads {
		slow.Go(func() { hog.Do(`{ issue(id: "WEB-1") { attachments { id } } }`) })
	}
	pool := int(p.DB.Stat().MaxConns())
	eventually(t, func() bool {
		load := p.DB.Load().Connections
		return load.Held+load.Waiting == reads && load.Held > pool/2
	})

	p.do("moveIssue", vars{"id": key, "columnId": p.Columns["Done"]})
	other.do("moveIssue", vars{"id": otherKey, "columnId": other.Columns["Done"]})
	p.as("newcomer", access.Viewer).Do(`{ viewer { id } issues { totalCount } }`)
	assert.Less(t, p.DB.Load().Connections.Held, pool)
	release()
	slow.Wait()
}

func TestWritesThatWaitForALockHoldNothing(t *testing.T) {
	for _, holder := range []string{"this server", "another server"} {
		t.Run(holder, func(t *testing.T) {
			p, there := onTwoServers(t)
			free := p.sibling("APP")
			keys, freeKey := p.fill(20, func(int) vars { return vars{} }), free.NewIssue("A")
			db, held := there.DB, 0
			if holder == "this server" {
				db, held = p.DB, 1
			}
			release := p.holdLock(db)
			var waiting sync.WaitGroup
			for n, key := range keys {
				waiting.Go(func() {
					p.as(strconv.Itoa(n), access.Member).Mutate("moveIssue", vars{"id": key, "columnId": p.Columns["Done"]}, "__typename")
				})
			}
			// It needs both projects' locks.
			waiting.Go(func() { p.add("Label", "late") })
			eventually(t, func() bool { return p.DB.Load().QueuedForLocks == len(keys)+1 })

			load := p.DB.Load()
			assert.LessOrEqual(t, load.Writes.Held, held+1, "the first in the queue may be trying the lock")
			assert.LessOrEqual(t, load.Connections.Held, held+1)
			free.do("moveIssue", vars{"id": freeKey, "columnId": free.Columns["Done"]})
			p.as("newcomer", access.Viewer).Do(`{ viewer { id } }`)

			release()
			waiting.Wait()
			assert.Len(t, p.titles(vars{"status": in(p.Statuses["Done"])}), len(keys))
			assert.Zero(t, p.DB.Load().QueuedForLocks)
		})
	}
}

func TestLookUpsWithNoTokenHaveOneSmallShare(t *testing.T) {
	p, there := onTwoServers(t)
	release := storetest.Stall(t, there.DB, "stored_attachment")
	const strangers = 40
	var waiting sync.WaitGroup
	for n := range strangers {
		waiting.Go(func() {
			_, _ = store.LookUpTokenless(t.Context(), p.DB, strconv.Itoa(n), func(tx *store.Tx) (any, error) {
				return nil, tx.Exec(t.Context(), store.SQL("SELECT FROM stored_attachment"))
			})
		})
	}
	eventually(t, func() bool { load := p.DB.Load().Tokenless; return load.Held+load.Waiting == strangers })
	assert.LessOrEqual(t, p.DB.Stat().AcquiredConns(), p.DB.Stat().MaxConns()/4)
	p.NewIssue("A")
	release()
	waiting.Wait()
}

func TestReadinessNeedsNoConnectionOfThePool(t *testing.T) {
	t.Parallel()
	db := storetest.DB(t)
	for n := range db.Stat().MaxConns() {
		tx := db.Reader(access.System(fmt.Sprint("tenant ", n)))
		defer tx.Close(t.Context())
		require.NoError(t, tx.Exec(t.Context(), store.SQL("SELECT")))
	}
	require.Equal(t, db.Stat().MaxConns(), db.Stat().AcquiredConns())
	assert.NoError(t, db.Ping(t.Context()))
}
