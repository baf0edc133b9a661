package ledger_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/ledger"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestAListIsWholeUpToItsLimit(t *testing.T) {
	ctx, db, actor := t.Context(), storetest.DB(t), access.System("acme")
	w, err := store.Write(ctx, db, actor, func(tx *store.Tx) (*ledger.Workspace, error) {
		w, err := ledger.Bind(ctx, tx, "ops", ledger.Binding{Tracker: ledger.Gitea, Project: "acme/ops", ProjectID: "1"})
		require.NoError(t, err)
		for n := 1; n <= ledger.MaxItems+1; n++ {
			claim := w.ItemClaim(fmt.Sprint("key-", n), fmt.Sprint("run-", n/2))
			ledger.Record(tx, &claim, w.Binding, fmt.Sprint(n), n, fmt.Sprint("acme/ops#", n))
		}
		return w, nil
	})
	require.NoError(t, err)

	list := func(actor *access.Actor, chain *string, args store.PageArgs) store.Page[*ledger.Item] {
		tx := db.Reader(actor)
		defer tx.Close(ctx)
		listing, err := ledger.Items(tx, []store.ID{w.ID}, chain, args)
		require.NoError(t, err)
		pages, err := listing.Pages(ctx)
		require.NoError(t, err)
		return pages[0]
	}
	numbers := func(page store.Page[*ledger.Item]) []int {
		return store.Map(page.Items, func(item *ledger.Item) int { return item.Number })
	}
	whole := list(actor, nil, store.PageArgs{})
	require.Len(t, whole.Items, ledger.MaxItems)
	assert.True(t, whole.HasNext)
	assert.Equal(t, []int{1}, numbers(list(actor, nil, store.PageArgs{After: new(whole.Cursor(whole.Items[ledger.MaxItems-1]))})))
	assert.Equal(t, []int{15, 14}, numbers(list(actor, new("run-7"), store.PageArgs{})))
	assert.Empty(t, list(access.System("other"), nil, store.PageArgs{}).Items, "row-level security hides them even by id")
}
