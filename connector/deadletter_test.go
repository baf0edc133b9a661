package connector_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/server"
	"github.com/docket/docket/server/broker/brokertest"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/server/spectest"
	"github.com/docket/docket/store/ledger"
)

func (w *world) letters() []gjson.Result { return w.status().Get("deadLetters.nodes").Array() }

func (w *world) settle(field string, letter gjson.Result) servertest.Answer {
	return w.mutate(field, "workspace { id }", vars{"workspaceId": "ops", "eventId": letter.Get("eventId").String()})
}

func TestAnUndecodableItemIsADeadLetterAndTheFollowerCarriesOn(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	github := w.gitHub()
	broken := w.filed("disk")
	github.Set(broken, "title", []int{17})
	github.Create(t, "Sound")
	w.read(true)
	assert.Equal(t, []string{"ITEM_CREATED | Sound"}, w.events("ops"))
	require.Len(t, w.letters(), 1)
	letter := w.letters()[0]
	assert.Equal(t, broken, letter.Get("itemId").String())
	assert.Contains(t, letter.Get("error").String(), "title")
	assert.Contains(t, letter.Get("payload").String(), `"title":[17]`)

	w.ok(w.settle("retryDeadLetter", letter))
	w.await("the letter to come back", "deadLetters.nodes.0")
	w.ok(w.settle("discardDeadLetter", letter))
	w.read(true)
	assert.Empty(t, w.letters())
	w.refused("NOT_FOUND", w.settle("retryDeadLetter", letter))

	github.Set(broken, "title", "Mended")
	w.read(false)
	assert.Equal(t, "ITEM_CHANGED | disk | title | About disk | Mended", w.events("ops")[1])
}

func TestAnEventThatCannotBeStoredIsPublishedByARetry(t *testing.T) {
	t.Parallel()
	w := start(t, often)
	github := w.gitHub()
	github.Comment(t, w.filed("disk"), "a\x00b")
	w.await("the first letter", "deadLetters.nodes.0")
	long := w.filed("cpu")
	github.Set(long, "body", strings.Repeat("é", ledger.MaxEventBytes/2+1))
	w.await("the second letter", "deadLetters.nodes.1")
	w.enable(false)
	assert.Empty(t, w.events("ops"))

	letters := w.letters()
	assert.InDelta(t, 64<<10, len(letters[1].Get("payload").String()), 1)
	for _, letter := range letters {
		w.ok(w.settle("retryDeadLetter", letter))
	}
	assert.Empty(t, w.letters())
	assert.Equal(t, []string{"ITEM_COMMENTED | disk | a\uFFFDb", "ITEM_CHANGED | cpu | description | " + strings.Repeat("é", ledger.MaxEventBytes/4)}, w.events("ops"))
}

func TestEventsReachRabbitMQAndWhatItKeepsRefusingIsADeadLetter(t *testing.T) {
	t.Parallel()
	mq := brokertest.Start(t)
	w := start(t, often, func(c *server.Config) { c.AMQPURL = mq.URL })
	mq.Bind(t, "automation", "tracker.*", nil)
	w.docket()
	id := w.filed("disk")
	spec := spectest.Load(t, "asyncapi.yaml")
	keys := map[string]bool{}
	next := func() gjson.Result {
		var got []amqp.Delivery
		servertest.Eventually(t, "a message", func() bool { got = mq.Drain(t, "automation"); return len(got) > 0 })
		spec.Require(t, "/components/messages/TrackerEvent/payload", got[0].Body)
		keys[got[0].RoutingKey] = true
		return gjson.ParseBytes(got[0].Body)
	}

	w.site.Retitle(t, id, "Edited")
	message := next()
	assert.JSONEq(t, `["TrackerEvent", "acme", "ops", "DOCKET", "ITEM_CHANGED", "disk", "run-1", "title", "About disk", "Edited"]`,
		message.Get("[type,tenant,workspace,tracker,kind,key,chain,field,from,to]").Raw)
	assert.Equal(t, message.Get("id").Raw, w.Must(`{ workspace(id: "ops") { trackerEvents { nodes { id } } } }`, nil).Get("workspace.trackerEvents.nodes.0.id").Raw)

	mq.Bind(t, "full", "tracker.item_commented", amqp.Table{"x-max-length": 0, "x-overflow": "reject-publish"})
	w.site.Comment(t, id, "Refused")
	servertest.Eventually(t, "the dead letter", func() bool {
		w.sql("UPDATE outbox SET due_at = now() WHERE refusals > 0")
		return len(w.letters()) == 1
	})
	letter := w.letters()[0]
	assert.Contains(t, letter.Get("error").String(), "RabbitMQ")
	assert.Contains(t, letter.Get("payload").String(), "ITEM_COMMENTED")
	assert.NotContains(t, letter.Get("payload").String(), "Refused")
	assert.Len(t, w.events("ops"), 2)

	_, err := mq.Channel(t).QueueDelete("full", false, false, false)
	require.NoError(t, err)
	mq.Drain(t, "automation")
	w.ok(w.settle("retryDeadLetter", letter))
	assert.JSONEq(t, `[`+letter.Get("eventId").Raw+`, "Refused"]`, next().Get("[id,to]").Raw)
	assert.Empty(t, w.letters())

	w.site.Create(t, "Filed by a person")
	next()
	w.site.Delete(t, id)
	next()
	assert.ElementsMatch(t, gjson.GetBytes(spec.JSON, "components.messages.TrackerEvent.x-routing-keys").Value(), slices.Collect(maps.Keys(keys)))
}
