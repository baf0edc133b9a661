package ledger

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// Credential is how a tenant reaches one kind of tracker.
type Credential struct {
	bun.BaseModel `bun:"table:tracker_credential"`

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
	tx.Queue(store.Bun.NewInsert().Model(&c).On("CONFLICT (tenant, tracker) DO UPDATE"))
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
	removed, err := store.Value[bool](ctx, tx, store.Bun.NewDelete().Table("tracker_credential").
		Where("tracker = ?", string(in.Tracker)).Returning("true"))
	if removed {
		interruptFollowers(tx, in.Tracker)
	}
	return removed, err
}

// interruptFollowers ends the reads and the pauses that belong to the old credentials.
func interruptFollowers(tx *store.Tx, kind Kind) {
	bound := store.Bun.NewSelect().Table("workspace").Column("id").Where("in_use AND tracker = ?", string(kind))
	tx.Queue(interrupt().Where("workspace_id IN (?)", bound))
}

// CredentialOf returns a tenant's credentials for a tracker, or nil. It names the tenant, so that a webhook
// can be checked before anything is done in that tenant's name.
func CredentialOf(ctx context.Context, tx *store.Tx, tenant string, kind Kind) (*Credential, error) {
	return store.One[Credential](ctx, tx, store.Select[Credential]().Where("tenant = ? AND tracker = ?", tenant, string(kind)))
}
