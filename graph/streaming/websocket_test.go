package streaming_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type vars = graphtest.Vars

const follow = `subscription { projectChanges(projectId: "WEB") { issue { title description } } }`

func listen(t *testing.T, configure ...func(*api.Options)) (p *graphtest.Project, url string) {
	t.Parallel()
	p = graphtest.New(t, configure...).NewProject("WEB")
	return p, p.Listen()
}

func TestAClientThatBreaksTheProtocolIsToldHow(t *testing.T) {
	p, url := listen(t)
	subscribe := vars{"type": "subscribe", "id": "1", "payload": vars{"query": follow}}
	for name, c := range map[string]struct {
		signedIn bool
		messages []any
		code     websocket.StatusCode
	}{
		"no token":       {false, []any{vars{"type": "connection_init"}}, 4403},
		"a wrong token":  {false, []any{vars{"type": "connection_init", "payload": vars{"Authorization": "Bearer x"}}}, 4403},
		"no init":        {false, []any{subscribe}, 4401},
		"a large init":   {false, []any{vars{"type": "connection_init", "payload": strings.Repeat("x", 130<<10)}}, websocket.StatusMessageTooBig},
		"a second init":  {true, []any{vars{"type": "connection_init"}}, 4429},
		"an id in use":   {true, []any{subscribe, subscribe}, 4409},
		"no id":          {true, []any{vars{"type": "subscribe", "payload": vars{"query": follow}}}, 4400},
		"no payload":     {true, []any{vars{"type": "subscribe", "id": "1"}}, 4400},
		"an older type":  {true, []any{vars{"type": "start", "id": "1"}}, 4400},
		"no JSON object": {true, []any{"subscribe"}, 4400},
	} {
		t.Run(name, func(t *testing.T) {
			s := graphtest.Dial(t, url)
			if c.signedIn {
				s.Send(vars{"type": "connection_init", "payload": vars{"authorization": p.Authorization()}})
				s.Expect("connection_ack")
			}
			for _, message := range c.messages {
				s.Send(message)
			}
			s.Closes(c.code)
		})
	}
}

func TestASocketRunsAnyOperationUnderTheLimitsAndAnEndedIDIsFree(t *testing.T) {
	p, url := listen(t)
	s := graphtest.Connect(t, url, p.Authorization())
	s.Subscribe(`{ nonsense }`, nil)
	s.Fails(fault.InvalidInput)
	s.Subscribe(`subscription { projectChanges(projectId: "WEB") { issue { `+strings.Repeat("parent { ", 30)+"id"+strings.Repeat("}", 33), nil)
	s.Fails(fault.LimitExceeded)

	const id = `a "quoted" id`
	s.Send(vars{"type": "subscribe", "id": id, "payload": vars{"query": follow}})
	s.Send(vars{"type": "complete", "id": id})
	for _, key := range []string{"WEB-1", "WEB-2"} {
		s.Send(vars{"type": "subscribe", "id": id, "payload": vars{"query": `mutation { createIssue(input: {projectId: "WEB", title: "A"}) { issue { key } } }`}})
		assert.Equal(t, key, s.Expect("next").Get("payload.data.createIssue.issue.key").Str)
		assert.Equal(t, id, s.Expect("complete").Get("id").Str)
	}
	s.Sync()
}

func TestOnlyPagesOfKnownOriginsMayConnect(t *testing.T) {
	_, url := listen(t, func(o *api.Options) {
		o.Origins, o.PublicURL = []string{"https://portal.example"}, "https://docket.example/tracker"
	})
	for origin, status := range map[string]int{
		url:                      http.StatusSwitchingProtocols,
		"https://portal.example": http.StatusSwitchingProtocols,
		"https://docket.example": http.StatusSwitchingProtocols,
		"http://portal.example":  http.StatusForbidden,
		"https://other.example":  http.StatusForbidden,
	} {
		conn, response, err := websocket.Dial(t.Context(), url, &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}}) //nolint:bodyclose // Dial does.
		require.NotNil(t, response, err)
		if assert.Equal(t, status, response.StatusCode, origin); err == nil {
			(&graphtest.Socket{T: t, Conn: conn}).Closes(4406) // It asked for no subprotocol.
		}
	}
}

func TestAShutdownClosesSocketsWithoutCompletingTheirSubscriptions(t *testing.T) {
	shutdown := make(chan struct{})
	p, url := listen(t, func(o *api.Options) { o.Streams.Shutdown = shutdown })
	s := graphtest.Connect(t, url, p.Authorization())
	s.Subscribe(follow, nil)
	s.Sync()
	close(shutdown)
	s.Closes(websocket.StatusGoingAway)
}
