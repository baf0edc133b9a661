package api

import (
	"context"
	"maps"
	"net/http"
	"net/url"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/rs/cors"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/limit"
)

const (
	// MaxResponseBytes is the size limit of a response's data and errors. It holds a full page of the
	// longest descriptions in ASCII.
	MaxResponseBytes = 64 << 20
	// maxRowBytes bounds what is loaded for a response. Rows hold more than is asked for, so it is the larger.
	maxRowBytes = 2 * MaxResponseBytes

	// A parsed document takes up to a hundred times the bytes of its text.
	cachedDocumentBytes = 1 << 20
	persistedQueryBytes = 16 << 20
	cacheEntryBytes     = 256
)

// Schema returns the schema as it is served: without @defer, which gqlparser adds to every schema.
// An answer is read in one transaction, which a slow client must not be able to hold open.
func Schema() *ast.Schema {
	schema := *exec.NewExecutableSchema(exec.Config{}).Schema()
	schema.Directives = maps.Clone(schema.Directives)
	delete(schema.Directives, "defer")
	return &schema
}

// guard adds what stands between a request and its execution, on every transport, cheapest first.
func (h *Handler) guard() {
	if h.options.RateLimit > 0 {
		h.server.Use(limit.NewRate(h.options.RateLimit))
	}
	h.server.Use(extension.AutomaticPersistedQuery{
		Cache: limit.NewCache(persistedQueryBytes, func(_, query string) int { return cacheEntryBytes + len(query) }),
	})
	documents := limit.NewCache(cachedDocumentBytes, func(query string, _ *ast.QueryDocument) int { return cacheEntryBytes + len(query) })
	h.server.SetQueryCache(documents)
	h.server.Use(limit.Guard{Documents: documents})
	h.server.Use(exactVariables{Schema()})
	h.server.Use(retries{})
	h.server.AroundResponses(h.timeOut)
}

// timeOut ends a query or mutation that runs too long, and with it the statement under way.
// Of a subscription it sees each read, and not the wait for a change.
func (h *Handler) timeOut(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	ctx, cancel := h.options.WithTimeout(ctx)
	defer cancel()
	return next(ctx)
}

// socketOrigins adds the server's public address, which a proxy in between may keep out of the Host header.
func socketOrigins(options Options) []string {
	public, err := url.Parse(options.PublicURL)
	if err != nil || public.Host == "" {
		return options.Origins
	}
	return append([]string{public.Scheme + "://" + public.Host}, options.Origins...)
}

// crossOrigin lets pages on the given origins, and no others, call next.
func crossOrigin(origins []string, next http.Handler) http.Handler {
	if len(origins) == 0 {
		return next // Package cors takes an empty list for every origin.
	}
	return cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{http.MethodGet, http.MethodPost},
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"Retry-After", "X-Request-Id"},
		MaxAge:         7200,
	}).Handler(next)
}
