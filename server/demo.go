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
	return demo.Fill(ctx, s.db)
}

// DemoURL answers GraphiQL's address, signed in to the demo.
func (s *Server) DemoURL() (string, error) {
	token, err := s.Token(demo.User(), demoTokenLifetime)
	return s.URL() + "/#token=" + token, err
}
