package server

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/graph"
	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/server/graphiql"
	"github.com/docket/docket/server/telemetry"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

// describeAPI starts the API's options, to which the features then add their own.
func (s *Server) describeAPI(context.Context) error {
	public, err := url.Parse(cmp.Or(s.cfg.PublicURL, s.URL()))
	if err != nil || public.Host == "" || public.Scheme != "http" && public.Scheme != "https" || strings.ContainsAny(s.cfg.PublicURL, "?#") {
		return errors.New("DOCKET_PUBLIC_URL must be an http or https address with no ? or #, such as https://docket.example")
	}
	s.api = api.Options{
		Services:   graph.Services{DB: s.db, PublicURL: strings.TrimRight(public.String(), "/"), TrashRetention: s.cfg.TrashRetention},
		Verify:     s.verify,
		RequestID:  telemetry.RequestID,
		Extensions: []graphql.HandlerExtension{telemetry.Operations{}},
	}
	return nil
}

// verify counts refused tokens, which no extension sees.
func (s *Server) verify(ctx context.Context, authorization string) (*access.Actor, time.Time, error) {
	actor, expires, err := s.verifier.Verify(ctx, authorization)
	if err != nil {
		telemetry.Refused(ctx, fault.CodeOf(err))
	}
	return actor, expires, err
}

func (s *Server) serveAPI(context.Context) error {
	s.routes.Handle("/graphql", api.NewHandler(s.api))
	s.routes.Handle(api.DownloadRoute, api.Downloads(s.db, s.api.Memory))
	page := graphiql.Handler()
	s.routes.Handle("GET /{$}", page)
	s.routes.Handle("GET /graphiql/", page)
	return nil
}
