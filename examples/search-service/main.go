// Command search-service is a small search service for Docket. It indexes the queue docket.search-index
// with Bleve and serves the API of docs/search-api.yaml.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "search-service:", err)
		os.Exit(1)
	}
}

func run() error {
	var (
		url    = os.Getenv("SEARCH_AMQP_URL")
		token  = os.Getenv("SEARCH_TOKEN")
		listen = cmp.Or(os.Getenv("SEARCH_LISTEN"), "127.0.0.1:8081")
		dir    = cmp.Or(os.Getenv("SEARCH_INDEX"), "search.bleve")
	)
	if _, err := amqp.ParseURI(url); err != nil {
		return errors.New("set SEARCH_AMQP_URL to the broker, as amqp://user:password@host:5672/vhost")
	}
	if token == "" {
		return errors.New("set SEARCH_TOKEN to the value of DOCKET_SEARCH_TOKEN")
	}
	x, err := openIndex(dir)
	if err != nil {
		return fmt.Errorf("open the index in %s: %w", dir, err)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	server := &http.Server{Addr: listen, Handler: api(x, token), ReadTimeout: 10 * time.Second}
	var work sync.WaitGroup
	work.Go(func() { follow(ctx, url, x) })
	work.Go(func() {
		<-ctx.Done()
		_ = server.Close()
	})
	slog.Info("serving", "address", listen)
	if err = server.ListenAndServe(); errors.Is(err, http.ErrServerClosed) {
		err = nil
	}
	stop()
	work.Wait()
	return errors.Join(err, x.bleve.Close())
}
