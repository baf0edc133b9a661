// Package server puts Docket together: it reads the configuration, and owns the database, the routes,
// the background jobs and their shutdown. Each feature is one file with its settings and one step of Start.
package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/server/auth"
	"github.com/docket/docket/server/broker"
	"github.com/docket/docket/store"
)

// Server is a running Docket.
type Server struct {
	cfg      Config
	db       *store.DB
	verifier *auth.Verifier
	// relay is nil with no broker.
	relay *broker.Relay

	// The steps of Start add to these.
	routes  *http.ServeMux
	api     api.Options
	jobs    map[string]job
	closers []func() error

	// streams ends when shutdown begins. Subscriptions end with it, so that their clients resume elsewhere.
	streams    context.Context
	endStreams context.CancelFunc

	listener net.Listener
	handling atomic.Int64
	leaving  atomic.Bool
	failed   chan error
	closing  sync.Once
}

// Start migrates the database and begins to serve. ctx bounds the start alone; the server runs until Close.
func Start(ctx context.Context, cfg Config) (*Server, error) {
	s := &Server{cfg: cfg, routes: http.NewServeMux(), jobs: map[string]job{}, failed: make(chan error, 1)}
	s.streams, s.endStreams = context.WithCancel(context.WithoutCancel(ctx))
	for _, step := range []func(context.Context) error{
		s.bind,
		s.trustTokens,
		s.exportTraces,
		s.exportMetrics,
		s.openDatabase,
		s.agreeOnSecrets,
		s.describeAPI,

		// Features add jobs, routes and the API's options.
		s.limitAPI,
		s.answerProbes,
		s.allowBenchmarks,
		s.maintain,
		s.keepBoardsLive,
		s.publishEvents,
		s.connectTrackers,
		s.delegateSearch,

		s.fillDemo,
		s.serveAPI,
		s.startJobs,
		s.open,
	} {
		if err := step(ctx); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

// DB returns the server's database.
func (s *Server) DB() *store.DB { return s.db }

// Failed delivers the reason if the server can no longer accept connections.
func (s *Server) Failed() <-chan error { return s.failed }

func (s *Server) fail(err error) {
	select {
	case s.failed <- err:
	default:
	}
}

// Close drains the requests, and then undoes the steps of Start in reverse.
func (s *Server) Close() (err error) {
	s.closing.Do(func() {
		defer s.endStreams()
		for _, undo := range slices.Backward(s.closers) {
			err = errors.Join(err, undo())
		}
	})
	return err
}

func (s *Server) onClose(undo func() error) { s.closers = append(s.closers, undo) }
