package connector

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/idempotency"
	"github.com/docket/docket/store/ledger"
)

const (
	minSecret     = 32
	maxCredential = 4096
)

// CredentialsInput is a tenant's whole set of credentials for one kind of tracker.
type CredentialsInput struct {
	Tracker       ledger.Kind
	BaseURL       string
	APIURL        *string
	Token         string
	WebhookSecret *string
	WorkspaceSlug *string
}

// secrets is the part of the credentials that is stored encrypted.
type secrets struct {
	Token         string `json:"token"`
	WebhookSecret string `json:"webhookSecret"`
}

var (
	validToken = regexp.MustCompile(`^[!-~]+$`)
	validSlug  = regexp.MustCompile(`^[\w-]{1,255}$`)
)

// SetCredentials replaces the tenant's credentials for a tracker, and returns the address for its webhooks.
// It needs ADMIN on every workspace, and calls nothing.
func (c *Connector) SetCredentials(ctx context.Context, actor *access.Actor, in CredentialsInput) (string, error) {
	if err := ledger.MayKeepCredentials(actor); err != nil {
		return "", err
	}
	if in.Tracker == ledger.Docket {
		return "", fault.Invalid("tracker", "This server's own projects need no credentials.")
	}
	var check store.Check
	credential := ledger.Credential{Tracker: in.Tracker, BaseURL: address(&check, "baseUrl", in.BaseURL)}
	if api := strings.TrimSpace(store.Deref(in.APIURL)); api != "" {
		credential.APIURL = address(&check, "apiUrl", api)
	}
	if in.Tracker == ledger.Plane {
		if credential.WorkspaceSlug = strings.TrimSpace(store.Deref(in.WorkspaceSlug)); !validSlug.MatchString(credential.WorkspaceSlug) {
			check.Fail(fault.Invalid("workspaceSlug", "Plane needs the slug of its workspace, which follows the host in the address of its pages."))
		}
	}
	secret := secrets{
		Token:         check.Text("token", strings.TrimSpace(in.Token), maxCredential),
		WebhookSecret: check.Text("webhookSecret", store.Deref(in.WebhookSecret), maxCredential),
	}
	if !validToken.MatchString(secret.Token) {
		check.Fail(fault.Invalid("token", "The token must be printable ASCII with no spaces, and not empty."))
	}
	if check.Err != nil {
		return "", check.Err
	}

	plain, err := json.Marshal(secret)
	if err != nil {
		return "", err
	}
	credential.Sealed = c.keys[0].Seal(nil, nil, plain, sealedFor(actor.Tenant, &credential))
	defer c.wake()
	return *c.WebhookURL(actor.Tenant, in.Tracker), c.write(ctx, actor, func(tx *store.Tx) error {
		idempotency.Record(ctx, tx)
		return ledger.SaveCredential(tx, credential)
	})
}

// address returns a base URL in one spelling. The message never repeats it, since it may hold a password.
func address(check *store.Check, field, given string) string {
	u, err := url.Parse(check.Text(field, strings.TrimSpace(given), maxCredential))
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(given, "?#") {
		check.Fail(fault.Invalid(field, "The %s must look like https://tracker.example, with no password, query or fragment.", field))
		return ""
	}
	u.Host = strings.ToLower(u.Host)
	return strings.TrimRight(u.String(), "/")
}

// sealedFor ties secrets to their row, so that nobody who can write to the database can send them to another host.
func sealedFor(tenant string, c *ledger.Credential) []byte {
	return fmt.Appendf(nil, "%q", []string{tenant, string(c.Tracker), c.BaseURL, c.APIURL})
}

func (c *Connector) unseal(tenant string, credential *ledger.Credential) (secret secrets, err error) {
	for _, key := range c.keys {
		if plain, err := key.Open(nil, nil, credential.Sealed, sealedFor(tenant, credential)); err == nil {
			err = json.Unmarshal(plain, &secret)
			return secret, err
		}
	}
	return secret, tracker.Fail(fault.TrackerUnauthorized,
		"This server cannot decrypt the credentials for %s. Give every server the same DOCKET_TRACKER_SECRET, or set the credentials again.", credential.Tracker)
}

func deriveKeys(secrets []string) ([]cipher.AEAD, error) {
	if len(secrets) == 0 {
		return nil, errors.New("the connector needs a secret")
	}
	keys := make([]cipher.AEAD, len(secrets))
	for i, secret := range secrets {
		if len(secret) < minSecret {
			return nil, fmt.Errorf("DOCKET_TRACKER_SECRET must have at least %d bytes", minSecret)
		}
		key, err := hkdf.Key(sha256.New, []byte(secret), nil, "docket tracker credentials", 32)
		if err != nil {
			return nil, err
		}
		block, err := aes.NewCipher(key)
		if err != nil {
			return nil, err
		}
		if keys[i], err = cipher.NewGCMWithRandomNonce(block); err != nil {
			return nil, err
		}
	}
	return keys, nil
}
