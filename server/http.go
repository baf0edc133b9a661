package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/docket/docket/graph/overhttp"
	"github.com/docket/docket/server/auth"
	"github.com/docket/docket/server/telemetry"
)

// bind takes the address before anything slow is done, so that a taken port is reported at once.
func (s *Server) bind(ctx context.Context) (err error) {
	if s.cfg.ShutdownDelay < 0 || s.cfg.ShutdownTimeout < 0 {
		return errors.New("DOCKET_SHUTDOWN_DELAY and DOCKET_SHUTDOWN_TIMEOUT must not be negative")
	}
	if s.listener, err = s.listen(ctx, s.cfg.Listen); err != nil {
		return fmt.Errorf("%w; choose another address with DOCKET_LISTEN", err)
	}
	return nil
}

func (s *Server) listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err == nil {
		s.onClose(func() error { _ = listener.Close(); return nil }) // Serving closes it too.
	}
	return listener, err
}

// URL returns the server's address as a browser on the same host would name it.
func (s *Server) URL() string {
	host, port, _ := net.SplitHostPort(s.listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	return "http://" + net.JoinHostPort(host, port)
}

// serve returns requests, whose contexts end with ctx.
func (s *Server) serve(ctx context.Context, listener net.Listener, handler http.Handler) *http.Server {
	web := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
		// Streams outlive these two: the first ends with the body, and they renew the second at each write.
		ReadTimeout:  overhttp.TransferTime,
		WriteTimeout: overhttp.TransferTime,
		// Above the idle time of the usual load balancers, which then close first.
		IdleTimeout:    11 * time.Minute,
		MaxHeaderBytes: auth.MaxTokenBytes + 192<<10,
		ErrorLog:       slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
	go func() {
		if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.fail(err)
		}
	}()
	return web
}

func (s *Server) answerProbes(context.Context) error {
	s.routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	s.routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Second)
		defer cancel()
		switch {
		case s.leaving.Load():
			http.Error(w, "shutting down", http.StatusServiceUnavailable)
		case s.db.Ping(ctx) != nil:
			http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		default:
			_, _ = io.WriteString(w, "ok\n")
		}
	})
	return nil
}

// open starts to answer requests. On Close, those under way finish before anything that they use is stopped.
func (s *Server) open(ctx context.Context) error {
	// Closing its connection does not cancel a request whose body is still unread, nor a WebSocket's.
	requests, cut := context.WithCancel(context.WithoutCancel(ctx))
	observed := telemetry.Requests(s.routes)
	web := s.serve(requests, s.listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.handling.Add(1)
		defer s.handling.Add(-1)
		observed.ServeHTTP(w, r)
	}))
	s.onClose(func() error {
		defer cut()
		s.leaving.Store(true)
		time.Sleep(s.cfg.ShutdownDelay)
		ctx, cancel := context.WithTimeout(context.Background(), s.cfg.ShutdownTimeout)
		defer cancel()
		web.RegisterOnShutdown(s.endStreams)
		if err := web.Shutdown(ctx); err != nil {
			slog.Warn("cutting the requests that outlasted DOCKET_SHUTDOWN_TIMEOUT", "requests", s.handling.Load())
			return web.Close()
		}
		// Shutdown does not wait for WebSockets, which still have to say goodbye.
		for s.handling.Load() > 0 {
			if !sleep(ctx, 5*time.Millisecond) {
				break
			}
		}
		return nil
	})
	return nil
}
