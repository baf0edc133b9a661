//go:build unix

// Command run-search serves Docket's demo with the example search service and a private RabbitMQ,
// until it is interrupted. All three keep their data in a temporary folder. `make run-search` runs it.
package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"golang.org/x/sync/errgroup"

	"github.com/docket/docket/server/broker/localmq"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "run-search:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	dir, err := os.MkdirTemp("", "docket-search-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	mq, err := localmq.New(dir)
	if err != nil {
		return err
	}
	fmt.Println("Starting a private RabbitMQ.")
	if err := mq.Start(ctx); err != nil {
		return err
	}
	defer mq.Kill()
	ports, err := localmq.FreePorts(1)
	if err != nil {
		return err
	}

	address, token := fmt.Sprint("127.0.0.1:", ports[0]), rand.Text()
	group, running := errgroup.WithContext(ctx)
	group.Go(program(running, serviceEnv(mq.URL, address, token, filepath.Join(dir, "index")), "bin/search-service"))
	group.Go(program(running, []string{
		"DOCKET_AMQP_URL=" + mq.URL, "DOCKET_SEARCH_URL=http://" + address, "DOCKET_SEARCH_TOKEN=" + token,
		"DOCKET_DATABASE_URL=", "DOCKET_DATA_DIR=" + filepath.Join(dir, "docket"),
	}, "bin/docket", "serve", "--demo"))
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	return nil
}

func serviceEnv(amqpURL, address, token, index string) []string {
	return []string{"SEARCH_AMQP_URL=" + amqpURL, "SEARCH_LISTEN=" + address, "SEARCH_TOKEN=" + token, "SEARCH_INDEX=" + index}
}

func program(ctx context.Context, env []string, name string, args ...string) func() error {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), env...), os.Stdout, os.Stderr
	// In a group of its own it gets one signal, from here. Docket takes a second as an order to stop at once.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	return cmd.Run
}
