package main

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"testing"

	amqp "github.com/rabbitmq/amqp091-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/docket/docket/server/broker/brokertest"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/storetest"
)

// collector receives spans as an OTLP/HTTP collector does.
type collector struct {
	url string

	mu    sync.Mutex
	raw   []byte
	spans []*tracepb.Span
}

func newCollector(t *testing.T) *collector {
	t.Helper()
	c := &collector{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "/v1/traces", r.URL.Path)
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		var data tracepb.TracesData
		assert.NoError(t, proto.Unmarshal(body, &data))
		c.mu.Lock()
		defer c.mu.Unlock()
		c.raw = append(c.raw, body...)
		for _, resource := range data.GetResourceSpans() {
			for _, scope := range resource.GetScopeSpans() {
				c.spans = append(c.spans, scope.GetSpans()...)
			}
		}
	}))
	t.Cleanup(server.Close)
	c.url = server.URL
	return c
}

// named returns the spans of a name, once the server has stopped.
func (c *collector) named(name string) (found []*tracepb.Span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, span := range c.spans {
		if span.GetName() == name {
			found = append(found, span)
		}
	}
	return found
}

func attribute(span *tracepb.Span, key string) string {
	for _, pair := range span.GetAttributes() {
		if pair.GetKey() == key {
			return pair.GetValue().GetStringValue()
		}
	}
	return ""
}

func scrape(t *testing.T, server *servertest.Process) string {
	t.Helper()
	address := regexp.MustCompile(`(http://[\d.:]+)/metrics`).FindStringSubmatch(server.Stderr())
	require.NotNil(t, address)
	status, metrics := servertest.Endpoint{Base: address[1]}.Get(t, "/metrics")
	require.Equal(t, http.StatusOK, status)
	return metrics
}

func TestAnOperationIsLoggedTracedAndCountedWithoutItsText(t *testing.T) {
	t.Parallel()
	const private, traceID = "confidential", "4bf92f3577b34da6a3ce929d0e0e4736"
	traces := newCollector(t)
	server := serveOn(t, storetest.URL(t),
		"--log-format", "json", "--log-level", "debug", "--otlp-endpoint", traces.url, "--metrics-listen", "127.0.0.1:0")
	api := admin(t, server)
	fill(api, 1)

	traced := admin(t, server)
	traced.Header.Set("X-Request-Id", "portal-17")
	traced.Header.Set("Traceparent", "00-"+traceID+"-00f067aa0ba902b7-01")
	created := traced.Try(`mutation Add { createIssue(input: {projectId: "WEB", title: "`+private+`"}) { issue { key } } }`, nil)
	assert.Equal(t, "portal-17", created.Header.Get("X-Request-Id"))
	missing := api.Try(`mutation ($id: ID!) { deleteIssue(input: {id: $id}) { __typename } }`, vars{"id": private})
	require.Equal(t, "NOT_FOUND", missing.Code())
	api.Must(`{ issues(filter: {text: "`+private+`"}) { totalCount } }`, nil)
	invalid := api.Try(`{ `+private+` }`, nil)
	require.Equal(t, "UNAUTHENTICATED", server.WithToken(t, private).Try(`{ viewer { id } }`, nil).Code())
	status, _ := server.Get(t, "/metrics?"+private)
	assert.Equal(t, http.StatusNotFound, status, "metrics stay off the public address")

	metrics := scrape(t, server)
	for _, line := range []string{
		`docket_operation_duration_seconds_count{operation="mutation createIssue"} 1`,
		`docket_errors_total{code="NOT_FOUND"} 1`,
		`docket_errors_total{code="UNAUTHENTICATED"} 1`,
		`docket_http_requests_total{route="/graphql",status="401"} 1`,
		`docket_pool_connections{state="idle"}`,
		`docket_pool_wait_seconds_total`,
		`go_goroutines`,
	} {
		assert.Contains(t, metrics, line)
	}
	assert.NotContains(t, metrics, "acme")
	server.Stop()

	requests := map[string]gjson.Result{}
	for line := range strings.Lines(server.Stderr()) {
		require.True(t, gjson.Valid(line), line)
		requests[gjson.Get(line, "request_id").String()] = gjson.Parse(line)
	}
	assert.JSONEq(t, `["acme", "mutation createIssue", 200, "`+traceID+`"]`, requests["portal-17"].Get("[tenant,operation,status,trace_id]").Raw)
	assert.Equal(t, "NOT_FOUND", requests[missing.Header.Get("X-Request-Id")].Get("code").String())
	assert.JSONEq(t, `["acme", "INVALID_INPUT"]`, requests[invalid.Header.Get("X-Request-Id")].Get("[tenant,code]").Raw)

	require.Len(t, traces.named("mutation createIssue"), 1)
	operation := traces.named("mutation createIssue")[0]
	assert.Equal(t, traceID, hex.EncodeToString(operation.GetTraceId()))
	assert.Equal(t, "acme", attribute(operation, "docket.tenant"))
	assert.Equal(t, "Add", attribute(operation, "graphql.operation.name"))
	var statements string
	for _, span := range traces.named("sql") {
		if string(span.GetParentSpanId()) == string(operation.GetSpanId()) {
			statements += attribute(span, "db.query.text")
		}
	}
	assert.Contains(t, statements, "stored_issue")
	assert.Equal(t, "NOT_FOUND", traces.named("mutation deleteIssue")[0].GetStatus().GetMessage())

	token := strings.TrimPrefix(api.Header.Get("Authorization"), "Bearer ")
	for _, secret := range []string{private, token, servertest.Secret, "Test Admin"} {
		assert.NotContains(t, server.Stderr()+metrics+string(traces.raw), secret)
	}
}

func TestOutagesShowInTheMetricsAndLeaveTheServerReady(t *testing.T) {
	t.Parallel()
	// It returns 502 to searches, and is no broker either.
	broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	t.Cleanup(broken.Close)
	traces := newCollector(t)
	server := serveOn(t, storetest.URL(t), "--metrics-listen", "127.0.0.1:0", "--otlp-endpoint", traces.url,
		"--search-url", broken.URL, "--amqp-url", "amqp://docket:hunter2@"+broken.Listener.Addr().String())
	api := admin(t, server)
	fill(api, 0)
	next := subscribe(t, api, changeCursor(api))
	api.Must(createIssue, nil)
	_, err := next()
	require.NoError(t, err)
	go func() { _, _ = next() }() // Answers the server's goodbye.
	api.Must(`{ searchIssues(query: "load") { source } }`, nil)

	metrics := scrape(t, server)
	for _, line := range []string{
		`docket_subscribers 1`, `docket_outbox_pending [1-9]`, `docket_outbox_lag_seconds \d`, `docket_search_fallbacks_total\{reason="\w+"\} 1`,
		`docket_follower_lag_seconds 0`, `docket_follower_dead_letters 0`,
	} {
		assert.Regexp(t, "(?m)^"+line, metrics)
	}
	awaitStatus(t, server, "/readyz", http.StatusOK)
	server.Stop()
	require.Len(t, traces.named("search.query"), 1)
	assert.Equal(t, "acme", attribute(traces.named("search.query")[0], "docket.tenant"))
	assert.NotContains(t, server.Stderr(), "hunter2")
}

func TestMetricsAreServedWhileTheDatabaseHangs(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	server, db := serveOn(t, url, "--metrics-listen", "127.0.0.1:0", "--statement-timeout", "0"), connect(t, url)
	db.exec("BEGIN; LOCK docket.tracker_dead_letter")
	metrics := scrape(t, server)
	assert.Contains(t, metrics, "docket_pool_limit")
	assert.NotContains(t, metrics, "docket_follower_dead_letters")
	db.exec("ROLLBACK")
	assert.Contains(t, scrape(t, server), "docket_follower_dead_letters 0")
}

func TestPublishingIsTracedAndCounted(t *testing.T) {
	t.Parallel()
	mq, traces := brokertest.Start(t), newCollector(t)
	mq.Bind(t, "full", "issue.created", amqp.Table{"x-max-length": 0, "x-overflow": "reject-publish"})
	server := serveOn(t, storetest.URL(t), "--metrics-listen", "127.0.0.1:0", "--otlp-endpoint", traces.url, "--amqp-url", mq.URL)
	fill(admin(t, server), 1)
	for _, counter := range []string{"docket_broker_published_total", "docket_broker_refusals_total"} {
		counted := regexp.MustCompile("(?m)^" + counter + " [1-9]")
		servertest.Eventually(t, counter, func() bool { return counted.MatchString(scrape(t, server)) })
	}
	assert.Contains(t, scrape(t, server), "docket_broker_dead_letters_total 0")
	server.Stop()
	require.NotEmpty(t, traces.named("broker.publish"))
	assert.Regexp(t, `docket\.tenants.*"acme"`, traces.named("broker.publish")[0].String())
}
