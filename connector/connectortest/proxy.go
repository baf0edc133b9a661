package connectortest

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Interceptor stands between the connector and its tracker. It calls pass to let a request through.
type Interceptor func(w http.ResponseWriter, r *http.Request, pass http.Handler)

// Proxy records the requests to a tracker, and lets a test disturb them.
type Proxy struct {
	URL string

	mu        sync.Mutex
	requests  []string
	intercept Interceptor
}

// NewProxy serves a proxy for a site until the test ends.
func NewProxy(t testing.TB, site Site) *Proxy {
	t.Helper()
	target, err := url.Parse(site.Account.BaseURL)
	require.NoError(t, err)
	pass := httputil.NewSingleHostReverseProxy(target)
	pass.ErrorLog = log.New(io.Discard, "", 0)
	p := &Proxy{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		p.mu.Lock()
		p.requests = append(p.requests, r.Method+" "+r.URL.RequestURI())
		intercept := p.intercept
		p.mu.Unlock()
		if intercept == nil {
			pass.ServeHTTP(w, r)
		} else {
			intercept(w, r, pass)
		}
	}))
	t.Cleanup(server.Close)
	p.URL = server.URL
	return p
}

// On hands the requests whose method and address hold every one of the parts to intercept, in place of any earlier one.
func (p *Proxy) On(intercept Interceptor, parts ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.intercept = func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if holds(r.Method+" "+r.URL.RequestURI(), parts) {
			intercept(w, r, pass)
		} else {
			pass.ServeHTTP(w, r)
		}
	}
}

// Heal lets all requests through again.
func (p *Proxy) Heal() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.intercept = nil
}

// Count returns how many requests so far held every one of the parts.
func (p *Proxy) Count(parts ...string) (n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, request := range p.requests {
		if holds(request, parts) {
			n++
		}
	}
	return n
}

func holds(request string, parts []string) bool {
	for _, part := range parts {
		if !strings.Contains(request, part) {
			return false
		}
	}
	return true
}

// Answer returns a status in the tracker's stead, with headers as pairs of name and value.
func Answer(status int, header ...string) Interceptor {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
	}
}

// LoseAnswer lets the tracker do the work, and then drops the connection.
func LoseAnswer(_ http.ResponseWriter, r *http.Request, pass http.Handler) {
	pass.ServeHTTP(httptest.NewRecorder(), r)
	panic(http.ErrAbortHandler)
}
