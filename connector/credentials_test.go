package connector_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/ledger"
)

// on returns the same world as a client of another server, or another caller, sees it.
func (w *world) on(s *servertest.Server, actor *access.Actor) *world {
	other := *w
	other.Client = s.As(w.t, actor)
	return &other
}

func TestCredentialsAreEncryptedAndChangeOnEveryServerAtOnce(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	w.gitHub()
	stored, err := store.Read(t.Context(), w.server.DB(), access.System("acme"), func(tx *store.Tx) (*ledger.Credential, error) {
		return ledger.CredentialOf(t.Context(), tx, "acme", ledger.GitHub)
	})
	require.NoError(t, err)
	assert.NotContains(t, string(stored.Sealed), w.site.Account.Token)
	assert.NotContains(t, string(stored.Sealed), webhookSecret)

	admin := servertest.Admin("acme")
	const newSecret = "another secret for credentials, as long"
	stranger := w.on(w.join(never, func(c *server.Config) { c.TrackerSecret = newSecret }), admin)
	assert.Contains(t, w.refused("TRACKER_UNAUTHORIZED", stranger.file("disk", "run-1")).Get("message").String(), "DOCKET_TRACKER_SECRET")
	rotated := w.on(w.join(never, func(c *server.Config) { c.TrackerSecret, c.TrackerPreviousSecrets = newSecret, []string{trackerSecret} }), admin)
	rotated.filed("disk")

	w.ok(w.credentials(vars{"token": "revoked", "baseUrl": "HTTPS://Code.Example/", "apiUrl": w.proxy.URL + "/api/v3"}))
	w.refused("TRACKER_UNAUTHORIZED", rotated.file("cpu", "run-1"))
	assert.Equal(t, "https://code.example/acme/ops/issues/2", w.ok(rotated.file("disk", "run-1")).Get("item.link").String())

	for _, had := range []bool{true, false} {
		assert.Equal(t, had, w.ok(w.mutate("removeTrackerCredentials", "removed", vars{"tracker": "GITHUB"})).Get("removed").Bool())
	}
	assert.Contains(t, w.refused("TRACKER_UNAUTHORIZED", rotated.file("cpu", "run-1")).Get("message").String(), "setTrackerCredentials")
	assert.Equal(t, "null", w.ok(rotated.file("disk", "run-1")).Get("item.link").Raw)
}

func TestMalformedCredentialsAreRefusedWithoutBeingRepeated(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	w.plane()
	for field, values := range map[string][]any{
		"tracker":       {"DOCKET"},
		"baseUrl":       {"plane.example", "javascript:hunter2", "https://me:hunter2@plane.example", "https://plane.example/?hunter2", "https://"},
		"apiUrl":        {"ftp://plane.example"},
		"token":         {" ", "hunter2\r\nX-Other: 1", strings.Repeat("t", 5000)},
		"webhookSecret": {"hunter2\x00"},
		"workspaceSlug": {nil, "../other"},
	} {
		for _, value := range values {
			refusal := w.refused("INVALID_INPUT", w.credentials(vars{field: value}))
			assert.Equal(t, "input."+field, refusal.Get("extensions.field").String())
			assert.NotContains(t, refusal.Raw, "hunter2")
		}
	}
}

func TestBindingSaysWhyNotAndChangesNothing(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	w.gitHub()
	before := w.status().Get("binding").Raw
	w.refused("INVALID_INPUT", w.bind("ops", "no-owner"))
	assert.Contains(t, w.refused("TRACKER_REFUSED", w.bind("ops", w.site.Absent)).Get("message").String(), w.site.Absent)

	guarded := w.on(w.join(never, func(c *server.Config) { c.TrackerAllowedHosts = nil }), servertest.Admin("acme"))
	assert.Contains(t, w.refused("TRACKER_REFUSED", guarded.bind("ops", w.site.Project)).Get("message").String(), "DOCKET_TRACKER_ALLOWED_HOSTS")
	w.refused("TRACKER_UNAUTHORIZED", w.on(w.server, servertest.Admin("other")).bind("ops", w.site.Project))
	assert.Equal(t, before, w.status().Get("binding").Raw)
}

func TestBindingOwnProjectNeedsItsSpacesAdminAndFilingDoesNot(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	w.docket()
	as := func(workspace access.Role, spaces access.Grants) *world {
		return w.on(w.server, &access.Actor{Tenant: "acme", Subject: "runner", Spaces: spaces, Workspaces: access.Grants{"ops": workspace}})
	}
	w.refused("NOT_FOUND", as(access.Admin, nil).bind("ops", w.site.Project))
	w.refused("FORBIDDEN", as(access.Admin, access.Grants{"*": access.Member}).bind("ops", w.site.Project))

	w.Must(`mutation($space: ID!) { createCustomField(input: {spaceId: $space, name: "Cause", type: TEXT, required: true}) { customField { id } } }`,
		vars{"space": w.Must(`{ spaces { id } }`, nil).Get("spaces.0.id").String()})
	item := w.ok(as(access.Operator, nil).file("disk", "run-1")).Get("item")
	assert.Equal(t, "https://portal.example/issues/"+item.Get("name").String(), item.Get("link").String())
	assert.Equal(t, "Tracker connector", w.Must(`query($id: ID!) { issue(id: $id) { reporter { name } } }`, vars{"id": item.Get("name").String()}).Get("issue.reporter.name").String())
}
