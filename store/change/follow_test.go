package change_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/activity"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/storetest"
)

type vars = graphtest.Vars

// listener notes each event that it has handled.
type listener struct {
	mu     sync.Mutex
	heard  []string
	missed bool
	// fail says whether to refuse a batch.
	fail func(change.Batch) bool
}

func (l *listener) follower(name string) change.Follower {
	return change.Follower{Name: name, Handle: func(ctx context.Context, tx *store.Tx, batch change.Batch) error {
		if l.fail != nil && l.fail(batch) {
			return errors.New("refused")
		}
		entries, err := activity.AddedBy(ctx, tx, store.Map(batch.Events, func(e *change.Event) *change.Entry { return &e.Entry }))
		l.mu.Lock()
		defer l.mu.Unlock()
		for n, e := range batch.Events {
			l.heard = append(l.heard, fmt.Sprint(e.Number, " ", e.Kind, " ", len(entries[n]), " ", e.Bulk))
		}
		l.missed = l.missed || batch.Missed
		return err
	}}
}

func TestAFollowerHearsEachChangeOnceAndInOrderOnAnyServer(t *testing.T) {
	url := storetest.URL(t)
	p := graphtest.On(t, storetest.Open(t, url)).NewProject("WEB")
	want := []string{"1 PROJECT_CHANGED 0 false", "2 CATALOG_CHANGED 0 false"}
	const issues = 750 // A bulk change that spans batches.
	for range issues / 250 {
		p.Mutate("createIssues", vars{"issues": slices.Repeat([]vars{{"projectId": p.ID, "title": "A"}}, 250)}, "__typename")
	}
	for n := range issues {
		want = append(want, fmt.Sprint(n+3, " ISSUE_CREATED 1 false"))
	}
	p.Mutate("deleteIssueType", vars{"id": p.Types["Task"], "replacementId": p.Types["Bug"]}, "__typename")
	p.Mutate("createComment", vars{"issueId": "WEB-1", "body": "Hello"}, "__typename")
	want = slices.Concat(want, []string{"753 PROJECT_CHANGED 0 false"}, slices.Repeat([]string{"753 ISSUE_UPDATED 1 true"}, issues), []string{"754 COMMENTS_CHANGED 1 false"})

	l := &listener{fail: func(b change.Batch) bool { return b.Events[0].Bulk }}
	require.ErrorContains(t, l.follower("test").CatchUp(t.Context(), p.DB), "refused")
	require.Len(t, l.heard, 1000)
	l.fail = nil
	var servers sync.WaitGroup
	for _, db := range []*store.DB{p.DB, storetest.Open(t, url)} {
		servers.Go(func() { assert.NoError(t, l.follower("test").CatchUp(t.Context(), db)) })
	}
	servers.Wait()
	assert.Equal(t, want, l.heard)

	before := p.DB.Statements()
	require.NoError(t, l.follower("test").CatchUp(t.Context(), p.DB))
	assert.EqualValues(t, 3, p.DB.Statements()-before, "with nothing new, one statement in its transaction")

	other := &listener{}
	require.NoError(t, other.follower("other").CatchUp(t.Context(), p.DB))
	assert.Equal(t, want, other.heard)
	assert.False(t, l.missed || other.missed)
}

func TestAFollowerIsToldWhatLeftTheLogUnread(t *testing.T) {
	p, l := graphtest.New(t).NewProject("WEB"), &listener{}
	require.NoError(t, l.follower("test").CatchUp(t.Context(), p.DB))
	p.NewIssue("A")
	p.Mutate("deleteIssueType", vars{"id": p.Types["Task"], "replacementId": p.Types["Bug"]}, "__typename")
	p.NewIssue("B")
	require.NoError(t, change.Prune(t.Context(), p.DB, time.Now().Add(time.Hour)))

	require.NoError(t, l.follower("test").CatchUp(t.Context(), p.DB))
	assert.Equal(t, []string{"5 ISSUE_CREATED 1 false"}, l.heard[2:])
	assert.True(t, l.missed)
}
