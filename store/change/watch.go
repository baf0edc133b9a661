package change

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/docket/docket/store"
)

const (
	// pollEvery is how long a change on another server can go unnoticed. NOTIFY would be sooner,
	// but it has all of a cluster's commits queue for one lock.
	pollEvery   = 100 * time.Millisecond
	pollTimeout = 10 * time.Second
	// noHead stands for the head of a project that is gone, and unknownHead for one that has not been read yet.
	noHead, unknownHead = -1, -2
)

// Watch tells when a project's log may have grown, or the project is gone.
type Watch struct {
	all *watches
	of  projectKey

	// all.mu guards these.
	users int
	head  int64
	next  chan struct{}
}

type projectKey struct {
	tenant string
	id     store.ID
}

// watches holds the watched projects of one database, and polls it while there are any.
type watches struct {
	mu          sync.Mutex
	byProject   map[projectKey]*Watch
	stopPolling context.CancelFunc
}

// WatchProject starts to watch a project. The caller closes the watch.
func WatchProject(db *store.DB, tenant string, project store.ID) *Watch {
	all, key := store.Local[watches](db), projectKey{tenant, project}
	all.mu.Lock()
	defer all.mu.Unlock()
	if len(all.byProject) == 0 {
		var ctx context.Context
		ctx, all.stopPolling = context.WithCancel(context.Background())
		all.byProject = map[projectKey]*Watch{}
		go all.keepPolling(ctx, db)
	}
	if all.byProject[key] == nil {
		all.byProject[key] = &Watch{all: all, of: key, head: unknownHead, next: make(chan struct{})}
	}
	all.byProject[key].users++
	return all.byProject[key]
}

// Next returns a channel that closes once there may be a change that a read begun after this call does not see.
func (w *Watch) Next() <-chan struct{} {
	w.all.mu.Lock()
	defer w.all.mu.Unlock()
	return w.next
}

// Close ends the caller's use of the watch.
func (w *Watch) Close() {
	w.all.mu.Lock()
	defer w.all.mu.Unlock()
	if w.users--; w.users == 0 {
		delete(w.all.byProject, w.of)
	}
	if len(w.all.byProject) == 0 {
		w.all.stopPolling()
	}
}

func (w *Watch) wake(head int64) {
	close(w.next)
	w.head, w.next = head, make(chan struct{})
}

// committed wakes this process's watchers of a project without waiting for a poll.
func (all *watches) committed(project projectKey, head int64) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if w := all.byProject[project]; w != nil && head > w.head {
		w.wake(head)
	}
}

func (all *watches) keepPolling(ctx context.Context, db *store.DB) {
	failing := false
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollEvery):
		}
		err := all.poll(ctx, db)
		if err != nil && !failing && ctx.Err() == nil {
			slog.WarnContext(ctx, "cannot look for other servers' changes, and will keep trying", "error", err)
		}
		failing = err != nil
	}
}

// poll reads the heads of all watched projects in one statement.
func (all *watches) poll(ctx context.Context, db *store.DB) error {
	all.mu.Lock()
	watched := slices.Collect(maps.Values(all.byProject))
	known := store.Map(watched, func(w *Watch) int64 { return w.head })
	all.mu.Unlock()

	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	heads, err := store.AcrossTenants(ctx, db, func(tx *store.Tx) ([]int64, error) {
		return store.Values[int64](ctx, tx, store.SQL(`SELECT coalesce((SELECT last_change FROM project_head WHERE project_id = w.id AND tenant = w.tenant), ?)
			FROM unnest(?::uuid[], ?::text[]) WITH ORDINALITY AS w (id, tenant, n) ORDER BY n`, noHead,
			store.Map(watched, func(w *Watch) store.ID { return w.of.id }), store.Map(watched, func(w *Watch) string { return w.of.tenant })))
	})

	all.mu.Lock()
	defer all.mu.Unlock()
	for i, head := range heads {
		// A lower head is news too, unless a commit in this process has only overtaken the poll.
		if w := watched[i]; head > w.head || head < known[i] {
			w.wake(head)
		}
	}
	return err
}
