package scenarios

import (
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/attachment"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
)

func TestALargeTransferTakesFewStatements(t *testing.T) {
	p := newProject(t)
	target := p.sibling("OPS")
	epic := p.typed("Epic", "Epic", nil)
	keys := p.fill(300, func(int) vars { return vars{"parentId": epic} })
	titles := p.titles(nil)

	before := p.DB.Statements()
	p.do("transferIssue", vars{"id": epic, "projectId": target.ID})
	assert.Less(t, p.DB.Statements()-before, int64(60))

	assert.Empty(t, p.titles(nil))
	assert.Equal(t, titles, target.titles(nil))
	assert.JSONEq(t, `{"key": "OPS-301", "number": 301, "version": 2, "parent": {"key": "OPS-1"}}`,
		p.issue(keys[299], "key number version parent { key }").Raw)
}

func TestAValueNamesNoMoreOptionsThanAFieldCanHave(t *testing.T) {
	p := newProject(t)
	field, options := p.field("Teams", "MULTI_SELECT", "Web")
	value := vars{"fieldId": field, "optionIds": slices.Repeat([]string{options["Web"]}, catalog.MaxOptions+1)}

	refusal := p.Refused(fault.LimitExceeded, "createIssue", vars{"projectId": p.ID, "title": "Many", "customFields": []vars{value}})
	assert.Contains(t, refusal.Get("message").Str, fmt.Sprint(catalog.MaxOptions))
}

func TestDownloadsForMadeUpTenantsLeaveTheCacheAlone(t *testing.T) {
	p := newProject(t)
	statements := func() int64 {
		before := p.DB.Statements()
		p.Do(`{ project(id: "WEB") { workflow { statuses { name } } } }`)
		return p.DB.Statements() - before
	}
	statements()
	warm := statements()

	const cachedTenants = 4096
	for n := range cachedTenants {
		_, err := attachment.Open(t.Context(), p.DB, p.ID, url.Values{"tenant": {fmt.Sprint(n)}, "expires": {"9999999999"}})
		assert.Equal(t, fault.NotFound, fault.CodeOf(err))
	}
	assert.Equal(t, warm, statements())
}

func TestDeletingAWideTreeReadsEachIssueAFewTimes(t *testing.T) {
	const children = 1000
	p, ctx := newProject(t), t.Context()
	epic := p.typed("Epic", "Epic", nil)
	p.fill(children, func(int) vars { return vars{"parentId": epic} })
	// The statistics now say that any parent has all the issues as its children.
	_, err := store.AcrossTenants(ctx, p.DB, func(tx *store.Tx) (any, error) { return nil, tx.Exec(ctx, store.SQL("ANALYZE stored_issue")) })
	require.NoError(t, err)

	read, err := store.Write(ctx, p.DB, p.Actor, func(tx *store.Tx) (int, error) {
		fetched := store.SQL("SELECT idx_tup_fetch + seq_tup_read FROM pg_stat_xact_user_tables WHERE relid = 'stored_issue'::regclass")
		before, err := store.Value[int](ctx, tx, fetched)
		require.NoError(t, err)
		deleted, err := issue.Delete(ctx, tx, store.ByRef{ID: epic})
		require.NoError(t, err)
		assert.Len(t, deleted, children+1)
		after, err := store.Value[int](ctx, tx, fetched)
		return after - before, err
	})
	require.NoError(t, err)
	assert.Less(t, read, 20*children)
}
