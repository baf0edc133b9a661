package connector_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/connector/connectortest"
	"github.com/docket/docket/server/servertest"
)

func TestAnIdempotencyKeyCoversTheConnectorsMutations(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	w.gitHub()
	for _, step := range []struct {
		key  string
		send func() servertest.Answer
	}{
		{"credentials", func() servertest.Answer { return w.credentials(nil) }},
		{"bind", func() servertest.Answer { return w.bind("ops", w.site.Project) }},
		{"file", func() servertest.Answer { return w.file("disk", "run-1") }},
		{"file what is filed", func() servertest.Answer { return w.file("disk", "run-1") }},
		{"comment", func() servertest.Answer { return w.comment("disk", "note", "run-1") }},
		{"update", func() servertest.Answer { return w.update("disk", vars{"title": "Solved"}) }},
	} {
		w.Header.Set("Idempotency-Key", step.key)
		w.ok(step.send())
		again := step.send()
		assert.Equal(t, "ALREADY_APPLIED", again.Code(), step.key)
		assert.NotContains(t, again.Raw, "maybeApplied", step.key)
		assert.Equal(t, "INVALID_INPUT", w.file("cpu", "run-2").Code(), step.key)
	}
	assert.Equal(t, []string{"Solved"}, w.titles())
}

func TestAKeyedUpdateIsSentAgainOnlyAfterARefusal(t *testing.T) {
	t.Parallel()
	w := start(t, never)
	w.gitHub()
	w.filed("disk")
	w.Header.Set("Idempotency-Key", "k")
	update := func() string {
		return w.update("disk", vars{"title": "Solved"}).Get("errors.0.extensions.[code,maybeApplied]").Raw
	}
	w.proxy.On(connectortest.Answer(http.StatusUnprocessableEntity), "PATCH")
	assert.JSONEq(t, `["TRACKER_REFUSED"]`, update())
	w.proxy.On(connectortest.LoseAnswer, "PATCH")
	assert.JSONEq(t, `["TRACKER_UNAVAILABLE", true]`, update())
	w.proxy.Heal()
	assert.JSONEq(t, `["ALREADY_APPLIED", true]`, update())
	assert.Equal(t, 2, w.proxy.Count("PATCH"))
}
