package connector_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/server/servertest"
)

func (w *world) deliver(path, secret, body string) int {
	w.t.Helper()
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodPost, w.server.Base+path, strings.NewReader(body))
	require.NoError(w.t, err)
	request.Close = true
	request.Header.Set("X-Plane-Signature", tracker.Sign(secret, []byte(body)))
	response, err := http.DefaultClient.Do(request)
	require.NoError(w.t, err)
	defer response.Body.Close()
	return response.StatusCode
}

func TestAWebhookTellsAStrangerNothing(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	plane := w.plane()
	const path = "/webhooks/plane/acme"
	assert.Equal(t, w.server.Base+path, w.status().Get("webhookUrl").String())
	body := `{"data": {"project": "` + w.site.Project + `"}}`

	for _, other := range []string{"/webhooks/plane/nobody", "/webhooks/plane/%00", "/webhooks/plane/%ff", "/webhooks/github/acme", "/webhooks/docket/acme", "/webhooks/x/acme"} {
		assert.Equal(t, http.StatusUnauthorized, w.deliver(other, webhookSecret, body), other)
	}
	assert.Equal(t, http.StatusUnauthorized, w.deliver(path, "a guess", body))
	assert.Equal(t, http.StatusRequestEntityTooLarge, w.deliver(path, webhookSecret, strings.Repeat(" ", 1<<20+1)))
	assert.Equal(t, http.StatusNoContent, w.deliver(path, webhookSecret, `{"data": {"project": "one that nobody follows"}}`))

	plane.Create(t, "News")
	assert.Equal(t, http.StatusNoContent, w.deliver(path, webhookSecret, body+strings.Repeat(" ", 1<<20-len(body))))
	servertest.Eventually(t, "the woken poll", func() bool { return len(w.events("ops")) == 1 })

	w.enable(false)
	assert.Equal(t, http.StatusUnauthorized, w.deliver(path, webhookSecret, body))
	w.enable(true)
	w.ok(w.credentials(vars{"webhookSecret": nil}))
	assert.Equal(t, http.StatusUnauthorized, w.deliver(path, "", body), "with no secret, nothing is signed")
}
