package server

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"time"

	"github.com/adrg/xdg"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/docket/docket/server/backup"
	"github.com/docket/docket/server/localpg"
	"github.com/docket/docket/server/telemetry"
	"github.com/docket/docket/store"
)

// Folder says where Docket keeps its files.
type Folder struct {
	DataDir string `type:"path" placeholder:"DIR" help:"Holds the embedded database and generated secrets. By default it is docket in the user's data folder."`
}

// Path returns the path of a file in the folder.
func (f Folder) Path(name string) string {
	return filepath.Join(cmp.Or(f.DataDir, filepath.Join(xdg.DataHome, "docket")), name)
}

// Database says where the data is. Every command that reads or writes data embeds it.
type Database struct {
	Folder              `embed:""`
	DatabaseURL         string `placeholder:"URL" help:"A PostgreSQL 15 or later, with the login of the database's owner or a superuser. By default Docket runs its own."`
	DatabaseConnections int32  `placeholder:"N" help:"The size of the pool, at least 4. By default it is 4 for each core, from 12 to 32."`
	PostgresBin         string `type:"path" placeholder:"DIR" help:"The folder of PostgreSQL's programs. By default PATH and the usual folders are searched."`
}

// With opens the database for a command, migrates it, and runs fn.
// The embedded one is shared with a running server, or else started for the while.
func (d Database) With(ctx context.Context, fn func(*store.DB) error) error {
	return d.Unopened(ctx, func(at backup.Database) error {
		db, err := store.Open(ctx, at.URL, d.tunePool)
		if err != nil {
			return err
		}
		defer db.Close()
		return fn(db)
	})
}

// Unopened runs fn on the database as it is, without migrating it.
func (d Database) Unopened(ctx context.Context, fn func(backup.Database) error) error {
	url, release, err := d.locate(ctx, localpg.Attach)
	if err != nil {
		return err
	}
	return errors.Join(fn(backup.Database{URL: url, Bin: d.PostgresBin}), release())
}

// locate returns the database's address, using embed to get the embedded one where no other is named.
func (d Database) locate(ctx context.Context, embed func(context.Context, localpg.Config) (*localpg.Cluster, error)) (url string, release func() error, err error) {
	if d.DatabaseConnections != 0 && d.DatabaseConnections < 4 {
		return "", nil, errors.New("DOCKET_DATABASE_CONNECTIONS must be at least 4")
	}
	if d.DatabaseURL == "" {
		cluster, err := embed(ctx, localpg.Config{Dir: d.Path("postgres"), Bin: d.PostgresBin})
		if err != nil {
			return "", nil, err
		}
		return cluster.URL(), cluster.Close, nil
	}
	if err := backup.CheckURL(d.DatabaseURL); err != nil {
		return "", nil, err
	}
	return d.DatabaseURL, func() error { return nil }, nil
}

func (d Database) tunePool(config *pgxpool.Config) {
	config.MaxConns = cmp.Or(d.DatabaseConnections, config.MaxConns)
	config.ConnConfig.ConnectTimeout = cmp.Or(config.ConnConfig.ConnectTimeout, 5*time.Second)
	maps.Copy(config.ConnConfig.RuntimeParams, map[string]string{
		"application_name": backup.ApplicationName,
		// With the system's defaults, a host that vanishes would hold its projects' locks for two hours.
		"tcp_keepalives_idle": "30", "tcp_keepalives_interval": "10", "tcp_keepalives_count": "3",
	})
}

func (s *Server) openDatabase(ctx context.Context) error {
	url, release, err := s.cfg.locate(ctx, localpg.Start)
	if err != nil {
		return err
	}
	s.onClose(release)
	options := []store.Option{s.cfg.tunePool, s.cfg.timeStatements}
	if s.cfg.OTLPEndpoint != "" {
		options = append(options, telemetry.TraceSQL)
	}
	if s.db, err = store.Open(ctx, url, options...); err != nil {
		return err
	}
	s.onClose(func() error { s.db.Close(); return nil })
	stop, err := telemetry.WatchPool(s.db)
	if err == nil {
		s.onClose(stop)
	}
	return err
}
