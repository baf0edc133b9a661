package server

import (
	"context"

	"github.com/docket/docket/server/graphiql"
)

func (s *Server) serveAPI(context.Context) error {
	page := graphiql.Handler()
	s.routes.Handle("GET /{$}", page)
	s.routes.Handle("GET /graphiql/", page)
	return nil
}
