package server_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

func TestLoadingStopsAtTheLimitOnRows(t *testing.T) {
	const issues, longest = 6, 250 * store.MaxText
	p := graphtest.New(t).NewProject("WEB")
	for range issues {
		p.Mutate("createComment", graphtest.Vars{"issueId": p.NewIssue("Long"), "body": "x"}, "__typename")
	}
	_, err := store.AcrossTenants(t.Context(), p.DB, func(tx *store.Tx) (any, error) {
		// The copies keep the compression of their original, so they take no time to write.
		tx.Queue(store.SQL("UPDATE stored_comment SET body = repeat('x', ?)", store.MaxText))
		return nil, tx.Exec(t.Context(), store.SQL(`INSERT INTO stored_comment (id, tenant, issue_id, author_id, body, created_at)
			SELECT gen_random_uuid(), tenant, issue_id, author_id, body, created_at FROM stored_comment, generate_series(2, 250)`))
	})
	require.NoError(t, err)

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	refusal := p.Fails(fault.LimitExceeded, `{ issues { nodes { comments(first: 250) { nodes { body } } } } }`)
	runtime.ReadMemStats(&after)
	assert.Contains(t, refusal.Raw, "size limit of 128 MiB")
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(issues*longest*3/4))

	assert.Len(t, p.Do(`{ issue(id: "WEB-1") { comments(first: 250) { nodes { id } } } }`).Get("issue.comments.nodes").Array(), 250)
}
