package server

import (
	"context"
	"time"

	"github.com/docket/docket/server/demo"
)

// demoTokenLifetime outlasts a trial. Every start prints a new token.
const demoTokenLifetime = 7 * 24 * time.Hour

func (s *Server) fillDemo(ctx context.Context) error {
	if !s.cfg.Demo {
		return nil
	}
	if err := demo.Fill(ctx, s.db); err != nil {
		return err
	}
	return demo.Connect(ctx, s.db, s.api.Connector)
}

// DemoURL returns GraphiQL's address, signed in to the demo.
func (s *Server) DemoURL() (string, error) {
	token, err := s.Token(demo.User(), demoTokenLifetime)
	return s.URL() + "/#token=" + token, err
}
