// Package api serves the resolvers over HTTP: transports, sign-in, CORS, limits, errors and downloads.
package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/docket/docket/graph"
	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/live"
	"github.com/docket/docket/graph/loader"
	"github.com/docket/docket/graph/overhttp"
	"github.com/docket/docket/graph/selection"
	"github.com/docket/docket/graph/streaming"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/user"
)

// Options is what the API needs from the server around it.
type Options struct {
	graph.Services
	// Verify returns who an Authorization header stands for, and until when.
	Verify func(ctx context.Context, authorization string) (*access.Actor, time.Time, error)
	// RequestID returns the id that the request's log lines carry. It may be nil.
	RequestID func(context.Context) string
	// Extensions wrap every operation, the first outermost.
	Extensions []graphql.HandlerExtension
	// Origins are those whose pages may call the API from a browser, such as https://portal.example.
	Origins []string
	// RateLimit is how many operations a second each caller may send. Zero is no limit.
	RateLimit int
	// Memory is what all requests draw on. Nil is a budget of the default size.
	Memory *budget.Budget
	// Streams says when WebSockets and event streams end.
	Streams streaming.Options
	// ReferenceExecutor leaves all selections to gqlgen's own executor, to compare answers and speed with.
	ReferenceExecutor bool
	// AroundResolvers wraps each root field's resolver, and returns before the field's selection is read. It may be nil.
	AroundResolvers graphql.FieldMiddleware
}

// Handler serves /graphql.
type Handler struct {
	http.Handler
	options Options
	server  *handler.Server
	users   *user.Registry
	sockets streaming.WebSocket
}

// NewHandler returns the API on a database.
func NewHandler(options Options) *Handler {
	options.Memory = cmp.Or(options.Memory, budget.New(budget.Default))
	h := &Handler{options: options, users: user.NewRegistry(options.DB)}
	resolvers := graph.NewResolvers(options.Services)
	schema := exec.NewExecutableSchema(exec.Config{Schema: Schema(), Resolvers: resolvers})
	h.server = handler.New(repeatable{schema})
	h.sockets = streaming.WebSocket{Options: options.Streams, SignIn: h.signIn, Origins: socketOrigins(options)}
	h.server.AddTransport(h.sockets)
	h.server.AddTransport(streaming.SSE{Options: options.Streams})
	h.server.AddTransport(overhttp.Transport{})
	h.server.SetErrorPresenter(h.present)
	h.server.SetRecoverFunc(recovered)
	h.server.AroundRootFields(loader.TrackRootField)
	for _, e := range options.Extensions {
		h.server.Use(e)
	}
	h.guard()
	h.server.Use(extension.Introspection{})
	h.server.Use(live.NewHub(options.DB, h.present))
	h.server.AroundResponses(h.withinBudget)
	h.server.AroundResponses(h.readResponse)
	h.server.AroundRootFields(h.readPayload)
	if !options.ReferenceExecutor {
		writer := selection.New(schema.Schema(), exec.Bindings(schema), selection.MaxBytes(MaxResponseBytes))
		h.server.AroundResponses(writer.ShareLimit)
		h.server.AroundFields(writer.Middleware)
	}
	if options.AroundResolvers != nil {
		h.server.AroundFields(options.AroundResolvers)
	}
	h.Handler = crossOrigin(options.Origins, http.HandlerFunc(h.serve))
	return h
}

func (h *Handler) serve(w http.ResponseWriter, r *http.Request) {
	if h.sockets.Supports(r) { // A browser can give a socket no header, so its token comes in a message.
		h.execute(r.Context(), w, r)
		return
	}
	ctx, err := h.signIn(r.Context(), r.Header.Get("Authorization"))
	if err != nil {
		code := fault.CodeOf(err)
		if code == fault.Unauthenticated {
			w.Header().Set("WWW-Authenticate", "Bearer")
		}
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.WriteHeader(code.Status())
		_ = json.NewEncoder(w).Encode(map[string]gqlerror.List{"errors": {h.present(r.Context(), err)}}) // The client has gone.
		return
	}
	h.execute(ctx, w, r)
}

// execute gives the request an account, which lasts until the client has taken its answer.
func (h *Handler) execute(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	ctx, account := h.options.Memory.Open(ctx)
	defer account.Close()
	h.server.ServeHTTP(w, r.WithContext(ctx))
}

// signIn returns a context that carries the caller, whose user then exists, and when their token expires.
func (h *Handler) signIn(ctx context.Context, authorization string) (context.Context, error) {
	actor, expires, err := h.options.Verify(ctx, authorization)
	if err == nil {
		limited, cancel := h.options.WithTimeout(ctx)
		defer cancel()
		err = h.users.SignIn(limited, actor)
	}
	return streaming.WithExpiry(access.WithActor(ctx, actor), expires), err
}

// readResponse gives a query, or one page of a subscription, its instant. The connection
// is taken when a resolver first needs it, and is back in the pool before the response is sent.
func (h *Handler) readResponse(ctx context.Context, next graphql.ResponseHandler) *graphql.Response {
	tx := h.options.DB.Reader(access.ActorOf(ctx)).LimitReads(budget.From(ctx), maxRowBytes)
	defer tx.Close(ctx)
	return next(loader.With(ctx, tx))
}

// readPayload gives each mutation field an instant of its own, after its commit.
func (h *Handler) readPayload(ctx context.Context, next graphql.RootResolver) graphql.Marshaler {
	if graphql.GetOperationContext(ctx).Operation.Operation != ast.Mutation {
		return next(ctx)
	}
	tx := h.options.DB.Reader(access.ActorOf(ctx)).LimitReads(budget.From(ctx), maxRowBytes)
	defer tx.Close(ctx)
	return next(loader.With(ctx, tx))
}
