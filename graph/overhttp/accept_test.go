package overhttp_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/graph/graphtest"
)

func TestAQueryIsSentAsTheTypeThatTheClientPrefers(t *testing.T) {
	client := graphtest.New(t)
	const plain, modern, events = "application/json", "application/graphql-response+json", "text/event-stream"
	for accept, want := range map[string]string{
		"":                                   plain,
		events:                               events,
		"TEXT/Event-Stream":                  events,
		events + ", " + plain:                events,
		plain + ", " + events:                plain,
		events + ";q=0":                      plain,
		events + "; q=0.5, " + modern:        modern,
		plain + ";q=0.5, " + events:          events,
		"*/*, " + events:                     events,
		events + ";q=0.1, */*":               plain,
		modern + ";q=0.9, " + plain:          plain,
		modern + ", " + plain + "," + events: modern,
	} {
		got, _, _ := strings.Cut(post(client, `{"query": "{ __typename }"}`, "Accept", accept).Header().Get("Content-Type"), ";")
		assert.Equal(t, want, got, accept)
	}
}
