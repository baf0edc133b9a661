package connector

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/ledger"
)

// WebhookRoute is the pattern under which Webhook is served.
const WebhookRoute = "POST /webhooks/{tracker}/{tenant}"

const (
	maxWebhook     = 1 << 20
	webhookTimeout = 10 * time.Second
)

// errUnaccepted is the one answer to a bad signature, an unknown tenant and a switched-off workspace, so that nobody can tell them apart.
var errUnaccepted = errors.New("the delivery is not accepted")

// Webhook wakes the followers that a signed delivery concerns. Nothing else of the delivery is believed: they read the tracker.
func (c *Connector) Webhook(w http.ResponseWriter, r *http.Request) {
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(webhookTimeout))
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxWebhook))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		http.Error(w, "a delivery may have 1 MiB", http.StatusRequestEntityTooLarge)
		return
	}
	if err != nil {
		http.Error(w, "the delivery did not arrive whole", http.StatusBadRequest)
		return
	}
	switch err := c.deliver(r, body); {
	case err == nil:
		w.WriteHeader(http.StatusNoContent)
	case errors.Is(err, errUnaccepted), fault.CodeOf(err) == fault.InvalidInput:
		http.Error(w, errUnaccepted.Error(), http.StatusUnauthorized)
	default:
		slog.ErrorContext(r.Context(), "a webhook could not wake its followers", "error", err)
		http.Error(w, "try again later", http.StatusServiceUnavailable)
	}
}

func (c *Connector) deliver(r *http.Request, body []byte) error {
	ctx, tenant, kind := r.Context(), r.PathValue("tenant"), ledger.Kind(strings.ToUpper(r.PathValue("tracker")))
	// Not yet as the tenant: a stranger's made-up names would crowd real tenants out of the server's caches.
	credential, err := store.LookUpTokenless(ctx, c.db, tenant, func(tx *store.Tx) (*ledger.Credential, error) {
		return ledger.CredentialOf(ctx, tx, tenant, kind)
	})
	if credential == nil {
		return cmp.Or(err, errUnaccepted)
	}
	secret, _ := c.unseal(tenant, credential) // The follower reports this failure, and no signature matches the empty secret.
	notice, signed := c.config.Drivers[kind].Webhook(secret.WebhookSecret, r.Header, body)
	if !signed {
		return errUnaccepted
	}
	defer c.wake()
	return c.write(ctx, access.System(tenant), func(tx *store.Tx) error { return wakeFollowers(ctx, tx, kind, notice) })
}

func wakeFollowers(ctx context.Context, tx *store.Tx, kind ledger.Kind, notice tracker.Notice) error {
	all, err := ledger.Workspaces(ctx, tx)
	if err != nil {
		return err
	}
	bound := store.Filter(all, func(w *ledger.Workspace) bool { return w.Tracker == kind })
	concerned := store.Filter(bound, func(w *ledger.Workspace) bool {
		return notice.Project == "" || strings.EqualFold(w.Project, notice.Project)
	})
	// A webhook of a whole organization also reports projects that nobody follows, which is no failure.
	if len(concerned) > 0 {
		bound = concerned
	}
	if !slices.ContainsFunc(bound, func(w *ledger.Workspace) bool { return w.Enabled }) {
		return errUnaccepted
	}
	for _, w := range concerned {
		ledger.Wake(tx, w.ID, notice.Removal)
	}
	return nil
}
