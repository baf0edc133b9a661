package ledger

import (
	"context"
	"time"

	"github.com/docket/docket/store"
)

// Writes under a claim get WriteTimeout. The claim is held for longer, so that they are over before anyone retakes it.
const (
	WriteTimeout = 20 * time.Second
	ClaimTTL     = 30 * time.Second
)

// Claim is the right to write one item or comment. Its id is also the mark that the tracker keeps.
type Claim struct {
	ID          store.ID
	WorkspaceID store.ID
	Key         string
	// Chain is that of the run that claimed it first.
	Chain string
	// FiledID is the item's id, which for an item's own claim is the claim's.
	FiledID   store.ID
	Attempt   int
	Done      bool
	CreatedAt time.Time
	// Taken is true where this caller holds the claim, and must now write.
	Taken bool
}

const claimColumns = "id, workspace_id, key, chain, filed_id, attempt, done, created_at"

// ItemID returns the id of the item that is filed under a key.
func (w *Workspace) ItemID(key string) store.ID { return w.ID.Derive("item " + key) }

// ItemClaim returns the claim to file an item.
func (w *Workspace) ItemClaim(key, chain string) Claim {
	return Claim{ID: w.ItemID(key), WorkspaceID: w.ID, Key: key, Chain: chain, FiledID: w.ItemID(key)}
}

// CommentClaim returns the claim to comment on an item.
func (w *Workspace) CommentClaim(item *Item, key, chain string) Claim {
	return Claim{ID: w.ID.Derive("comment " + key), WorkspaceID: w.ID, Key: key, Chain: chain, FiledID: item.ID}
}

// Take takes a claim unless it is done or another caller holds it, and returns the claim as it is then.
// It returns nil where another caller is taking it at this very moment.
func Take(ctx context.Context, tx *store.Tx, c Claim) (*Claim, error) {
	return store.One[Claim](ctx, tx, store.SQL(`
		WITH held AS (SELECT `+claimColumns+` FROM tracker_claim WHERE id = ?0 AND (done OR held_until > now() OR filed_id <> ?4)),
		taken AS (
			INSERT INTO tracker_claim AS c (id, workspace_id, key, chain, filed_id, held_until)
			SELECT ?0, ?1, ?2, ?3, ?4, now() + ?5 WHERE NOT EXISTS (SELECT FROM held)
			ON CONFLICT (id, tenant) DO UPDATE SET attempt = c.attempt + 1, held_until = excluded.held_until
			WHERE NOT c.done AND c.held_until <= now()
			RETURNING `+claimColumns+`)
		SELECT *, false AS taken FROM held UNION ALL SELECT *, true FROM taken`,
		c.ID, c.WorkspaceID, c.Key, c.Chain, c.FiledID, interval(ClaimTTL)))
}

// Release frees a claim whose write was refused. A retaken one is kept, since an earlier attempt may have landed.
func Release(tx *store.Tx, c *Claim) {
	if c.Attempt == 1 {
		tx.Queue(store.Bun.NewDelete().Table("tracker_claim").Where("id = ? AND attempt = 1 AND NOT done", c.ID))
	} else {
		tx.Queue(store.Bun.NewUpdate().Table("tracker_claim").Set("held_until = now()").
			Where("id = ? AND attempt = ?", c.ID, store.Bind(c.Attempt)))
	}
}

// Claims returns those of the marks that are the workspace's claims.
func Claims(ctx context.Context, tx *store.Tx, workspaceID store.ID, marks []store.ID) ([]*Claim, error) {
	return store.All[Claim](ctx, tx, each(store.SQL("?::uuid[]", marks),
		store.SQL("SELECT "+claimColumns+" FROM tracker_claim WHERE id = wanted AND workspace_id = ?", workspaceID)))
}

// Finish records that a claim's write is in the tracker, which puts the claim's run among the item's chains.
func Finish(tx *store.Tx, c *Claim) {
	tx.Queue(store.Bun.NewUpdate().Table("tracker_claim").Set("done = true").Where("id = ?", c.ID))
	tx.Queue(store.SQL(`WITH joined AS (
			INSERT INTO tracker_chain (workspace_id, chain, filed_id) VALUES (?0, ?1, ?2) ON CONFLICT DO NOTHING RETURNING chain)
		UPDATE tracker_item SET chains = chains || ARRAY(TABLE joined) WHERE id = ?2 AND EXISTS (TABLE joined)`, c.WorkspaceID, c.Chain, c.FiledID))
}
