package telemetry

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"net"
	"net/http"
	"regexp"
	"sync"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
)

const requestIDHeader = "X-Request-Id"

var (
	plainID = regexp.MustCompile(`^[\w.:=-]{1,64}$`)

	requestsAnswered = must(meter.Int64Counter("docket.http.requests", metric.WithDescription("HTTP requests, by route and status.")))
)

// request gathers what one line of the log says about an HTTP request.
type request struct {
	id string

	// mu is for WebSockets, whose operations run side by side. The log names the last.
	mu        sync.Mutex
	tenant    string
	operation string
	code      string
}

type requestKey struct{}

// RequestID returns the id of the request that ctx belongs to, or "".
func RequestID(ctx context.Context) string {
	if r, ok := ctx.Value(requestKey{}).(*request); ok {
		return r.id
	}
	return ""
}

func note(ctx context.Context, change func(*request)) {
	if r, ok := ctx.Value(requestKey{}).(*request); ok {
		r.mu.Lock()
		defer r.mu.Unlock()
		change(r)
	}
}

// Requests gives each request an id, joins its caller's trace, and logs and counts it.
// It names the route's pattern, never the path or the query string, which may hold secrets and users' text.
func Requests(routes *http.ServeMux) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		start := time.Now()
		this := &request{id: r.Header.Get(requestIDHeader)}
		if !plainID.MatchString(this.id) {
			this.id = rand.Text()
		}
		w.Header().Set(requestIDHeader, this.id)
		ctx := context.WithValue(r.Context(), requestKey{}, this)
		if r.Header["Traceparent"] != nil {
			ctx = otel.GetTextMapPropagator().Extract(ctx, propagation.HeaderCarrier(r.Header))
		}
		r = r.WithContext(ctx)
		response := &recorder{ResponseWriter: w}
		routes.ServeHTTP(response, r)

		status := cmp.Or(response.status, http.StatusOK)
		if requestsAnswered.Enabled(ctx) {
			requestsAnswered.Add(ctx, 1, metric.WithAttributes(attribute.String("route", r.Pattern), attribute.Int("status", status)))
		}
		this.log(ctx, r.Pattern, status, time.Since(start))
	})
}

func (r *request) log(ctx context.Context, route string, status int, took time.Duration) {
	attrs := append(make([]slog.Attr, 0, 6),
		slog.String("route", route), slog.Int("status", status), slog.Float64("ms", float64(took.Microseconds())/1000))
	r.mu.Lock()
	for _, known := range [...][2]string{{"tenant", r.tenant}, {"operation", r.operation}, {"code", r.code}} {
		if known[1] != "" {
			attrs = append(attrs, slog.String(known[0], known[1]))
		}
	}
	r.mu.Unlock()
	level := slog.LevelInfo
	if route != "/graphql" && status < http.StatusBadRequest {
		level = slog.LevelDebug // Probes and GraphiQL's files would drown the rest.
	}
	slog.LogAttrs(ctx, level, "request", attrs...)
}

// recorder notes the status. Streaming transports look for its Flush and Hijack by type assertion.
type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *recorder) Flush() { _ = r.FlushError() }

func (r *recorder) FlushError() error { return http.NewResponseController(r.ResponseWriter).Flush() }

func (r *recorder) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	r.status = http.StatusSwitchingProtocols
	return http.NewResponseController(r.ResponseWriter).Hijack()
}
