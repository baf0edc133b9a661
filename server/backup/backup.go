// Package backup copies Docket's schema to and from pg_dump's custom format.
package backup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/docket/docket/server/localpg"
)

// Database is a PostgreSQL database, and the folder of the programs to use on it, if one was named.
type Database struct {
	URL string
	Bin string
}

// Save writes the data as of one instant. Servers may go on writing meanwhile.
func (d Database) Save(ctx context.Context, to io.Writer) error {
	found, err := d.inspect(ctx)
	if err != nil {
		return err
	}
	if !found.migrated {
		return errors.New("this database holds no Docket data; check DOCKET_DATA_DIR or DOCKET_DATABASE_URL")
	}
	programs, err := localpg.Clients(ctx, d.Bin, "pg_dump", found.major)
	if err != nil {
		return err
	}
	// The oldest pg_dump writes the file that most versions can read.
	dump, err := d.connected(ctx, programs[0], "--format=custom", "--schema=docket", "--extension=pg_trgm", "--no-comments")
	if err != nil {
		return err
	}
	dump.Stdout = to
	return run(dump)
}

// Restore loads a backup in one transaction, so that a damaged file or a crash leaves the database as it was.
// It refuses a database that a server is using and, without replace, one that Docket has ever used.
func (d Database) Restore(ctx context.Context, from io.Reader, replace bool) error {
	found, err := d.inspect(ctx)
	switch {
	case err != nil:
		return err
	case found.inUse:
		return errors.New("a docket server or command is using this database; stop it first")
	case found.migrated && !replace:
		return errors.New("this database already has Docket's tables; restore into a new one, or discard what it holds with --replace")
	}
	programs, err := localpg.Clients(ctx, d.Bin, "psql", found.major)
	if err != nil {
		return err
	}
	// The newest pg_restore reads the files of most versions.
	apply, err := d.connected(ctx, programs[len(programs)-1], "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1")
	if err != nil {
		return err
	}
	unpack := exec.CommandContext(ctx, filepath.Join(filepath.Dir(apply.Path), "pg_restore"), "--no-owner", "--no-tablespaces", "--file=-")
	script, feed := io.Pipe()
	unpack.Stdin, unpack.Stdout = from, feed
	var unpacking sync.WaitGroup
	defer unpacking.Wait()
	defer script.Close()
	unpacking.Go(func() { feed.CloseWithError(run(unpack)) })

	// psql's own --single-transaction would commit a script that stops halfway. Here COMMIT comes only after all of it.
	apply.Stdin = io.MultiReader(strings.NewReader(before), fit(script, found.trigramSchema), strings.NewReader(after))
	if err := run(apply); err != nil {
		return fmt.Errorf("the backup was not restored: %w", err)
	}
	return nil
}

const (
	before = `BEGIN;
SET client_min_messages = warning;
DROP SCHEMA IF EXISTS docket CASCADE;
`
	after = `
DO $$ BEGIN
    IF to_regclass('docket.migration') IS NULL THEN RAISE 'this is not a backup of Docket'; END IF;
END $$;
ANALYZE;
COMMIT;
`
)

type state struct {
	major           int
	migrated, inUse bool
	// trigramSchema is where pg_trgm is, or else will be, quoted for SQL.
	trigramSchema string
}

func (d Database) inspect(ctx context.Context) (found state, err error) {
	config, err := pgxpool.ParseConfig(d.URL)
	if err != nil {
		return found, err
	}
	conn, err := pgx.ConnectConfig(ctx, config.ConnConfig)
	if err != nil {
		return found, err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, `SELECT current_setting('server_version_num')::int / 10000, to_regnamespace('docket') IS NOT NULL,
		EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = $1 AND pid <> pg_backend_pid()),
		coalesce((SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'pg_trgm'), 'docket')`,
		ApplicationName).Scan(&found.major, &found.migrated, &found.inUse, &found.trigramSchema)
	return found, err
}

// ApplicationName marks the connections of Docket's servers and commands in pg_stat_activity.
const ApplicationName = "docket"

// connected prepares a client program. The password goes in its environment, since anybody can read its arguments.
func (d Database) connected(ctx context.Context, path string, args ...string) (*exec.Cmd, error) {
	config, err := pgx.ParseConfig(d.URL)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, append(args, "--no-password", "--dbname="+forClients(d.URL))...)
	cmd.Env = append(os.Environ(), "PGPASSWORD="+config.Password)
	return cmd, nil
}

func run(cmd *exec.Cmd) error {
	var said bytes.Buffer
	cmd.Stderr = &said
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return errors.New(cmp.Or(strings.TrimSpace(said.String()), filepath.Base(cmd.Path)+": "+err.Error()))
	}
	return err
}
