// Package storetest gives each test a database of its own on a real PostgreSQL.
//
// Three variables choose where:
//
//	DOCKET_TEST_DATABASE_URL     a superuser on an existing server, instead of a throw-away cluster
//	DOCKET_POSTGRES_BIN          the folder of the programs that run the throw-away cluster
//	DOCKET_TEST_LOGIN=superuser  connect as the superuser, instead of as a plain owner of the database
package storetest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/docket/docket/server/localpg"
)

var (
	inMain bool
	shared = sync.OnceValues(startServer)

	exitMu sync.Mutex
	onExit []func() error
)

// Main runs a package's tests and then removes their server. Call it from TestMain.
// The server starts when a test first asks for a database.
// With DOCKET_TEST_LEAKS set, a goroutine that outlives the tests fails them.
func Main(m *testing.M) {
	inMain = true
	code := m.Run()
	for _, undo := range slices.Backward(onExit) {
		if err := undo(); err != nil {
			fmt.Fprintln(os.Stderr, "storetest:", err)
			code = 1
		}
	}
	if code == 0 && os.Getenv("DOCKET_TEST_LEAKS") != "" {
		http.DefaultClient.CloseIdleConnections()
		if err := goleak.Find(); err != nil {
			fmt.Fprintln(os.Stderr, "storetest:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// AtExit has Main call undo after the last test, for what a package's tests share.
func AtExit(undo func() error) {
	exitMu.Lock()
	defer exitMu.Unlock()
	onExit = append(onExit, undo)
}

// EmptyURL returns the address of a new database with no tables, which is dropped when the test ends.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return create(t, "template0")
}

// create copies a template into a database that is dropped when the test ends, and returns its address.
func create(t testing.TB, template string) string {
	t.Helper()
	srv, err := shared()
	require.NoError(t, err)
	name, err := srv.create(template)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, srv.drop(name)) })
	return srv.url(name)
}

// newTemplate makes a database that lasts until the last test has ended, has fill prepare it, and returns its name.
// fill must close its connections, or the template cannot be copied.
func newTemplate(fill func(url string) error) (string, error) {
	srv, err := shared()
	if err != nil {
		return "", err
	}
	name, err := srv.create("template0")
	if err != nil {
		return "", err
	}
	AtExit(func() error { return srv.drop(name) })
	return name, fill(srv.url(name))
}

// server is the PostgreSQL that a test binary uses.
type server struct {
	superuser *url.URL
	// owner is nil where the tests connect as the superuser.
	owner *url.Userinfo
}

func startServer() (*server, error) {
	if !inMain {
		return nil, errors.New("this package needs: func TestMain(m *testing.M) { storetest.Main(m) }")
	}
	address, err := serverURL()
	if err != nil {
		return nil, err
	}
	srv := &server{}
	if srv.superuser, err = url.Parse(address); err != nil {
		return nil, err
	}
	if os.Getenv("DOCKET_TEST_LOGIN") == "superuser" {
		return srv, nil
	}
	role, password := newName(), rand.Text()
	if err := srv.exec("CREATE ROLE %s LOGIN PASSWORD '%s'", role, password); err != nil {
		return nil, err
	}
	AtExit(func() error { return srv.exec("DROP ROLE %s", role) })
	srv.owner = url.UserPassword(role, password)
	return srv, nil
}

func serverURL() (string, error) {
	if address := os.Getenv("DOCKET_TEST_DATABASE_URL"); address != "" {
		return address, nil
	}
	dir, err := os.MkdirTemp("", "docket-test-")
	if err != nil {
		return "", err
	}
	AtExit(func() error { return os.RemoveAll(dir) })
	cluster, err := localpg.Start(context.Background(), localpg.Config{Dir: dir, Bin: os.Getenv("DOCKET_POSTGRES_BIN"), Throwaway: true})
	if err != nil {
		return "", err
	}
	AtExit(cluster.Close)
	return cluster.URL(), nil
}

func (s *server) create(template string) (string, error) {
	name, owner := newName(), "DEFAULT"
	if s.owner != nil {
		owner = s.owner.Username()
	}
	return name, s.exec("CREATE DATABASE %s TEMPLATE %s OWNER %s", name, template, owner)
}

func (s *server) drop(name string) error { return s.exec("DROP DATABASE %s WITH (FORCE)", name) }

func (s *server) url(database string) string {
	address := *s.superuser
	address.Path = "/" + database
	if s.owner != nil {
		address.User = s.owner
	}
	return address.String()
}

// exec formats a statement that takes no parameters, and runs it as the superuser.
func (s *server) exec(format string, args ...any) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, s.superuser.String())
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, fmt.Sprintf(format, args...))
	return errors.Join(err, conn.Close(ctx))
}

func newName() string { return "docket_test_" + strings.ToLower(rand.Text()[:12]) }
