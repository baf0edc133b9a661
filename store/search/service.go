package search

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

var tracer = otel.Tracer("docket/search")

// The bounds that docs/search-api.yaml states.
const (
	maxLimit       = 1000
	maxOffset      = 10_000
	maxAnswerBytes = 1 << 20
)

// failure is why the service gave no usable answer. The set is small and holds nothing that the service sent,
// so a failure can go in a log, a span or a metric's label.
type failure string

const (
	unreachable  failure = "unreachable"
	timedOut     failure = "timeout"
	unauthorized failure = "unauthorized"
	broken       failure = "error_status"
	malformed    failure = "malformed_answer"
	rejected     failure = "query_rejected"
	cancelled    failure = "caller_left"
	breakerOpen  failure = "breaker_open"
)

func (f failure) Error() string { return string(f) }

// Service is the outside search service.
type Service struct {
	endpoint string
	token    string
	timeout  time.Duration
	client   *http.Client
	breaker  breaker
}

// NewService checks the base URL and does not call it.
func NewService(baseURL, token string, timeout time.Duration) (*Service, error) {
	base, err := url.Parse(baseURL)
	if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
		return nil, errors.New("the search service's URL must look like https://search.example")
	}
	if timeout <= 0 {
		return nil, errors.New("the search service's timeout must be above zero")
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = transport.MaxIdleConns
	return &Service{
		endpoint: base.JoinPath("search").String(), token: token, timeout: timeout,
		client: &http.Client{
			Transport: transport,
			// The credential and the query go to the configured address and nowhere else.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Close drops the idle connections.
func (s *Service) Close() { s.client.CloseIdleConnections() }

type request struct {
	Query     string     `json:"query"`
	Tenant    string     `json:"tenant"`
	AllSpaces bool       `json:"allSpaces"`
	SpaceIDs  []store.ID `json:"spaceIds"`
	Offset    int        `json:"offset"`
	Limit     int        `json:"limit"`
}

// confineTo names the spaces that the actor may read.
func (r *request) confineTo(actor *access.Actor) {
	r.AllSpaces, r.SpaceIDs = actor.Spaces[access.Every] != access.None, []store.ID{}
	if !r.AllSpaces {
		r.SpaceIDs = append(r.SpaceIDs, store.Map(slices.Sorted(maps.Keys(actor.Spaces)), store.ParseID)...)
	}
}

type answer struct {
	Hits    []hit `json:"hits"`
	HasMore bool  `json:"hasMore"`
}

type hit struct {
	IssueID store.ID `json:"issueId"`
}

// ask fails with a failure, and at once while the service is known to be down.
func (s *Service) ask(ctx context.Context, r request) (answer, error) {
	if s.breaker.isOpen() {
		// The probe outlives this call, so that no caller waits to learn whether the service is back.
		s.breaker.probe(func() { _, _ = s.call(context.WithoutCancel(ctx), r) })
		return answer{}, breakerOpen
	}
	return s.call(ctx, r)
}

// call tells the breaker how it went.
func (s *Service) call(ctx context.Context, r request) (answer, error) {
	ctx, span := tracer.Start(ctx, "search.query",
		trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attribute.String("docket.tenant", r.Tenant)))
	defer span.End()

	a, err := s.post(ctx, r)
	if ctx.Err() != nil {
		return answer{}, cancelled
	}
	if f, ok := errors.AsType[failure](err); ok {
		span.SetStatus(codes.Error, string(f))
	}
	// One query that the service dislikes must not take it away from everybody.
	down := err != nil && !errors.Is(err, rejected)
	switch changed := s.breaker.set(down); {
	case changed && down:
		slog.WarnContext(ctx, "the search service failed; searching the database until it is back", "reason", err)
	case changed:
		slog.InfoContext(ctx, "the search service is back")
	}
	return a, err
}

func (s *Service) post(ctx context.Context, r request) (answer, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	unlessLate := func(err error) error {
		if ctx.Err() != nil {
			return timedOut
		}
		return err
	}

	response, err := s.send(ctx, r)
	if err != nil {
		return answer{}, unlessLate(unreachable)
	}
	defer func() { _ = response.Body.Close() }()
	switch status := response.StatusCode; status {
	case http.StatusOK:
	case http.StatusBadRequest, http.StatusUnprocessableEntity:
		return answer{}, rejected
	case http.StatusUnauthorized, http.StatusForbidden:
		return answer{}, unauthorized
	default:
		return answer{}, fmt.Errorf("%w %d", broken, status)
	}

	var a answer
	if err := json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)).Decode(&a); err != nil || !a.fits(r) {
		return answer{}, unlessLate(malformed)
	}
	return a, nil
}

func (s *Service) send(ctx context.Context, r request) (*http.Response, error) {
	body, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	out, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	out.Header.Set("Content-Type", "application/json")
	// An empty key is not sent. It lets net/http repeat the request where a kept-alive connection had just been closed.
	out.Header["Idempotency-Key"] = nil
	if s.token != "" {
		out.Header.Set("Authorization", "Bearer "+s.token)
	}
	otel.GetTextMapPropagator().Inject(ctx, propagation.HeaderCarrier(out.Header))
	return s.client.Do(out)
}

func (a answer) fits(r request) bool {
	return a.Hits != nil && len(a.Hits) <= r.Limit && (len(a.Hits) > 0 || !a.HasMore) && !slices.Contains(a.Hits, hit{})
}
