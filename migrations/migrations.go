// Package migrations holds the database's schema as numbered SQL files, and applies them.
package migrations

import (
	"context"
	"embed"
	"fmt"
	"strings"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/migrate"
)

//go:embed *.sql
var files embed.FS

// table has no schema in its name, because the migrator names an index after it.
const table = "migration"

// Apply brings the database up to date. Servers that start together take turns,
// and one that is older than the database is refused. db's search path must be docket.
func Apply(ctx context.Context, db *bun.DB) error {
	all, err := load()
	if err != nil {
		return err
	}
	// An advisory lock, unlike the migrator's own, goes away with a killed server.
	return db.RunInTx(ctx, nil, func(ctx context.Context, turn bun.Tx) error {
		if _, err := turn.ExecContext(ctx, "SELECT pg_advisory_xact_lock(hashtextextended('docket.migrate', 0))"); err != nil {
			return err
		}
		if _, err := db.ExecContext(ctx, "CREATE SCHEMA IF NOT EXISTS docket"); err != nil {
			return err
		}
		migrator := migrate.NewMigrator(db, all,
			migrate.WithTableName(table), migrate.WithLocksTableName(table+"_lock"),
			migrate.WithMarkAppliedOnSuccess(true), migrate.WithUpsert(true))
		if err := migrator.Init(ctx); err != nil {
			return err
		}
		unknown, err := migrator.MissingMigrations(ctx)
		if err != nil {
			return err
		}
		if len(unknown) > 0 {
			return fmt.Errorf("this docket is older than its database, which has migration %s: upgrade docket", unknown[0].Name)
		}
		_, err = migrator.Migrate(ctx)
		return err
	})
}

func load() (*migrate.Migrations, error) {
	entries, err := files.ReadDir(".")
	if err != nil {
		return nil, err
	}
	all := migrate.NewMigrations()
	for _, entry := range entries {
		script, err := files.ReadFile(entry.Name())
		if err != nil {
			return nil, err
		}
		number, comment, _ := strings.Cut(strings.TrimSuffix(entry.Name(), ".sql"), "_")
		all.Add(migrate.Migration{Name: number, Comment: comment, Up: atomically(string(script))})
	}
	return all, nil
}

// atomically commits a script together with its record. The migrator would record it afterwards,
// and a crash in between would run the script twice.
func atomically(script string) func(context.Context, *migrate.Migrator, *migrate.Migration) error {
	return func(ctx context.Context, migrator *migrate.Migrator, migration *migrate.Migration) error {
		return migrator.DB().RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
			if err := runSteps(ctx, tx, migration, script); err != nil {
				return err
			}
			_, err := tx.ExecContext(ctx, "INSERT INTO ? (name, group_id) VALUES (?, ?)",
				bun.Safe(table), migration.Name, migration.GroupID)
			return err
		})
	}
}
