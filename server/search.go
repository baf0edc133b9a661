package server

import (
	"context"
	"time"

	"github.com/docket/docket/graph"
	"github.com/docket/docket/store/search"
)

// Search says where searches are delegated.
type Search struct {
	SearchURL     string        `placeholder:"URL" help:"A search service. Without one, and while it fails, the database is searched."`
	SearchToken   string        `placeholder:"TOKEN" help:"The bearer token that the search service expects."`
	SearchTimeout time.Duration `default:"1s" help:"How long a request to the search service may take."`
}

func (s *Server) delegateSearch(context.Context) error {
	if s.cfg.SearchURL == "" {
		return nil
	}
	service, err := search.NewService(s.cfg.SearchURL, s.cfg.SearchToken, s.cfg.SearchTimeout)
	if err != nil {
		return err
	}
	s.api.Extensions = append(s.api.Extensions, graph.SearchFirst{Service: service})
	s.onClose(func() error { service.Close(); return nil })
	return nil
}
