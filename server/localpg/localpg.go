// Package localpg runs a private PostgreSQL out of one folder, reachable only through a Unix socket.
//
// The folder holds the cluster (data), its socket (run), its log, and three locks:
//
//	owner.lock    held by the process that runs PostgreSQL
//	guests.lock   shared by commands that use another process's PostgreSQL
//	alive.lock    inherited by PostgreSQL's own processes, so it is free only when all of them have ended
package localpg

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5/pgconn"
)

const (
	superuser = "docket"
	port      = "5432" // Only names the socket file.
	poll      = 10 * time.Millisecond
	// ownerWait outlasts a previous server that is just ending, as in a quick restart.
	ownerWait = 2 * time.Second
)

// ErrInUse says that another process runs the folder's PostgreSQL.
var ErrInUse = errors.New("another docket process is using it")

// Config says where a cluster lives and how it runs.
type Config struct {
	// Dir is the cluster's folder. It is made if it is missing.
	Dir string
	// Bin is the folder of PostgreSQL's programs. Where it is empty, the usual places are searched.
	Bin string
	// Throwaway gives up durability for speed, for tests.
	Throwaway bool
}

// Cluster is a running PostgreSQL.
type Cluster struct {
	socket  string
	release func() error
}

// URL names the cluster's database, with a superuser's login.
func (c *Cluster) URL() string {
	// libpq does not read + as a space.
	host := strings.ReplaceAll(url.QueryEscape(c.socket), "+", "%20")
	return fmt.Sprintf("postgres://%s@/postgres?host=%s&port=%s&sslmode=disable", superuser, host, port)
}

// Close stops PostgreSQL if this process started it.
func (c *Cluster) Close() error { return c.release() }

// Start runs the folder's cluster, making it first if there is none, and runs it again whenever it dies.
// It fails with ErrInUse where another process has it.
func Start(ctx context.Context, cfg Config) (*Cluster, error) {
	dir, err := openFolder(cfg.Dir)
	if err != nil {
		return nil, err
	}
	wait, cancel := context.WithTimeout(ctx, ownerWait)
	defer cancel()
	owner := flock.New(dir.path("owner.lock"))
	if _, err := owner.TryLockContext(wait, poll); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("the database in %s: %w; stop that one, or choose another DOCKET_DATA_DIR", dir, ErrInUse)
	} else if err != nil {
		return nil, err
	}
	return own(ctx, dir, cfg, owner)
}

// Attach is for short commands: it joins the cluster where another process runs it, and otherwise starts it.
func Attach(ctx context.Context, cfg Config) (*Cluster, error) {
	dir, err := openFolder(cfg.Dir)
	if err != nil {
		return nil, err
	}
	guests, owner := flock.New(dir.path("guests.lock")), flock.New(dir.path("owner.lock"))
	if _, err := guests.TryRLockContext(ctx, poll); err != nil {
		return nil, err
	}
	for {
		if mine, err := owner.TryLock(); err != nil || mine {
			if err := errors.Join(err, guests.Unlock()); err != nil {
				return nil, err
			}
			return host(ctx, dir, cfg, owner, guests)
		}
		if joined := (&Cluster{socket: dir.socket(), release: guests.Unlock}); joined.ping(ctx) == nil {
			return joined, nil
		}
		if err := sleep(ctx, poll); err != nil {
			return nil, errors.Join(err, guests.Unlock())
		}
	}
}

// host starts the cluster for a command, which on closing waits for the commands that joined it.
func host(ctx context.Context, dir folder, cfg Config, owner, guests *flock.Flock) (*Cluster, error) {
	cluster, err := own(ctx, dir, cfg, owner)
	if err != nil {
		return nil, err
	}
	return &Cluster{socket: cluster.socket, release: func() error {
		return errors.Join(guests.Lock(), cluster.Close(), guests.Unlock())
	}}, nil
}

// own runs the cluster under the owner's lock, which it releases on failure and on Close.
func own(ctx context.Context, dir folder, cfg Config, owner *flock.Flock) (*Cluster, error) {
	pg, err := prepare(ctx, dir, cfg)
	if err != nil {
		return nil, errors.Join(err, owner.Unlock())
	}
	stop, err := pg.supervise(ctx)
	if err != nil {
		return nil, errors.Join(err, dir.removeSocket(), owner.Unlock())
	}
	return &Cluster{socket: dir.socket(), release: func() error {
		return errors.Join(stop(), dir.removeSocket(), owner.Unlock())
	}}, nil
}

func (c *Cluster) ping(ctx context.Context) error {
	conn, err := pgconn.Connect(ctx, c.URL())
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}

// folder is the absolute path of a cluster's folder.
type folder string

func openFolder(dir string) (folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("cannot make the database's folder: %w", err)
	}
	return folder(dir), nil
}

func (f folder) path(names ...string) string {
	return filepath.Join(append([]string{string(f)}, names...)...)
}
