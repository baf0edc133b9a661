package migrations

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/migrate"
)

const (
	// stepMark begins each part of a script that is worth a line in the log. The rest of its line names the part.
	stepMark = "-- Step: "
	// heartbeat is how often the log says that a step is still running.
	heartbeat = 10 * time.Second
)

// work is the part of a step that is written in Go. It counts the rows that it has been through.
type work func(ctx context.Context, tx *sql.Tx, rows *atomic.Int64) error

// runSteps runs a script. An upgrade, unlike the making of a new database, may take minutes and logs its progress.
func runSteps(ctx context.Context, tx bun.Tx, migration *migrate.Migration, script string) error {
	log := slog.With("migration", migration.String())
	if migration.GroupID == 1 {
		log = slog.New(slog.DiscardHandler)
	}
	steps := strings.Split(strings.TrimPrefix(script, stepMark), "\n"+stepMark)
	for n, step := range steps {
		name := migration.Comment
		if n > 0 || strings.HasPrefix(script, stepMark) {
			name, step, _ = strings.Cut(step, "\n")
		}
		if err := runStep(ctx, tx, step, stepsInGo[name], log.With("step", fmt.Sprintf("%d of %d", n+1, len(steps)), "doing", name)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func runStep(ctx context.Context, tx bun.Tx, script string, then work, log *slog.Logger) error {
	log.InfoContext(ctx, "upgrading the database")
	started, done := time.Now(), make(chan error)
	var rows atomic.Int64
	go func() {
		_, err := tx.Tx.ExecContext(ctx, script) // Bun would take a ? in the script for a placeholder.
		if err == nil && then != nil {
			err = then(ctx, tx.Tx, &rows)
		}
		done <- err
	}()
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(heartbeat):
			progress := log
			if then != nil {
				progress = log.With("rows", rows.Load())
			}
			progress.InfoContext(ctx, "still upgrading the database", "elapsed", time.Since(started).Round(time.Second).String())
		}
	}
}
