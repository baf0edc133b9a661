package ledger

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// Credential is how a tenant reaches one kind of tracker.
type Credential struct {
	Tracker       Kind
	BaseURL       string
	APIURL        string `bun:"api_url"`
	WorkspaceSlug string
	// Sealed holds the secrets, which only the connector can open.
	Sealed []byte
}

// MayKeepCredentials refuses with FORBIDDEN unless the actor is ADMIN of every workspace, since they all use them.
func MayKeepCredentials(actor *access.Actor) error {
	return actor.Workspaces.Require(access.Every, access.Admin, "every workspace")
}

// SaveCredential replaces the tenant's credentials for a tracker, and has its followers try them at once.
func SaveCredential(tx *store.Tx, c Credential) error {
	if err := MayKeepCredentials(tx.Actor); err != nil {
		return err
	}
	tx.Reconfigure(store.ID{})
	tx.Queue(store.SQL(`INSERT INTO tracker_credential (tracker, base_url, api_url, workspace_slug, sealed) VALUES (?0, ?1, ?2, ?3, ?4)
		ON CONFLICT (tenant, tracker) DO UPDATE SET base_url = ?1, api_url = ?2, workspace_slug = ?3, sealed = ?4`,
		string(c.Tracker), c.BaseURL, c.APIURL, c.WorkspaceSlug, c.Sealed))
	interruptFollowers(tx, c.Tracker)
	return nil
}

// RemoveCredentialInput names a kind of tracker.
type RemoveCredentialInput struct{ Tracker Kind }

// RemoveCredential forgets the tenant's credentials for a tracker, and reports whether it had any. Bindings stay.
func RemoveCredential(ctx context.Context, tx *store.Tx, in RemoveCredentialInput) (bool, error) {
	if err := MayKeepCredentials(tx.Actor); err != nil {
		return false, err
	}
	tx.Reconfigure(store.ID{})
	removed, err := store.Value[bool](ctx, tx, store.SQL("DELETE FROM tracker_credential WHERE tracker = ? RETURNING true", string(in.Tracker)))
	if removed {
		interruptFollowers(tx, in.Tracker)
	}
	return removed, err
}

// interruptFollowers ends the reads and the pauses that belong to the old credentials.
func interruptFollowers(tx *store.Tx, kind Kind) {
	tx.Queue(store.SQL(`UPDATE tracker_follower SET lease = NULL, held_until = now(), due_at = now()
		WHERE workspace_id IN (SELECT id FROM workspace WHERE in_use AND tracker = ?)`, string(kind)))
}

// CredentialOf answers a tenant's credentials for a tracker, or nil. It names the tenant, so that a webhook
// can be checked before anything is done in that tenant's name.
func CredentialOf(ctx context.Context, tx *store.Tx, tenant string, kind Kind) (*Credential, error) {
	return store.One[Credential](ctx, tx, store.SQL(`SELECT tracker, base_url, api_url, workspace_slug, sealed
		FROM tracker_credential WHERE tenant = ? AND tracker = ?`, tenant, string(kind)))
}
