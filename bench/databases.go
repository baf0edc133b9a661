package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/docket/docket/bench/report"
)

// A dataset is seeded once. Each build upgrades a copy of that, and a scenario that writes works on a copy of the copy.

// seeded returns a database that holds a dataset in the released format. It is kept until the seeder changes.
func (r *rig) seeded(ctx context.Context, data dataset) (string, error) {
	return r.cached(ctx, data.name+"_seed_", fmt.Sprint(data), "bench/seed", false, func(draft string) error {
		if err := execute(ctx, r.admin, "CREATE DATABASE "+draft); err != nil {
			return err
		}
		return r.fill(ctx, draft, data)
	})
}

// upgraded returns a dataset as a build has migrated it. It is kept until the migrations change.
// With timed set, it is made again in any case, and timed receives what that took.
func (r *rig) upgraded(ctx context.Context, b build, data dataset, timed *report.Side) (string, error) {
	seeded, err := r.seeded(ctx, data)
	if err != nil {
		return "", err
	}
	return r.cached(ctx, data.name+"_"+b.tag+"_", seeded, filepath.Join(b.source, "migrations"), timed != nil, func(draft string) error {
		defer r.closeTo(len(r.closers))
		if err := r.copyDatabase(ctx, seeded, draft); err != nil {
			return err
		}
		side, err := r.migrate(ctx, b, draft)
		if err != nil {
			return err
		}
		log.Printf("%s upgraded the %s data in %.1f s", b.name, data.name, 1/side.Rate())
		if timed != nil {
			*timed = side
		}
		owner, err := r.connect(ctx, draft)
		if err != nil {
			return err
		}
		return execute(ctx, owner, "VACUUM (FREEZE, ANALYZE)")
	})
}

func (r *rig) migrate(ctx context.Context, b build, database string) (report.Side, error) {
	start := time.Now()
	p, err := r.launch("migrate-"+b.tag, r.command(b, database, "migrate"))
	if err != nil {
		return report.Side{}, err
	}
	peaks := r.watchMemory(ctx, p, database)
	select {
	case <-p.ended:
		err = p.err
	case <-ctx.Done():
		err = ctx.Err()
	}
	side := peaks(b.name, time.Since(start))
	if err != nil {
		return side, fmt.Errorf("%s did not upgrade the data (see %s): %w", b.name, p.log, err)
	}
	side.Strain.Outcome = "upgraded"
	return side, nil
}

// cached returns the database that follows from a key and a folder's files. Where there is none, create makes it,
// in the place of any other with the prefix.
func (r *rig) cached(ctx context.Context, prefix, key, folder string, again bool, create func(draft string) error) (string, error) {
	files, _ := filepath.Glob(filepath.Join(folder, "*.*")) // The pattern is well formed.
	sources := []byte(key)
	for _, file := range slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "_test.go") }) {
		text, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		sources = append(sources, text...)
	}
	name, draft := fmt.Sprintf("%s%.6x", prefix, sha256.Sum256(sources)), prefix+"draft"

	rows, _ := r.admin.Query(ctx, "SELECT datname FROM pg_database WHERE starts_with(datname, $1)", prefix)
	present, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || slices.Contains(present, name) && !again {
		return name, err
	}
	for _, old := range present {
		err = errors.Join(err, r.dropDatabase(ctx, old))
	}
	if err == nil {
		err = create(draft)
	}
	if err != nil {
		return "", err
	}
	return name, execute(ctx, r.admin, "ALTER DATABASE "+draft+" RENAME TO "+name, "CHECKPOINT")
}

// freshCopy makes a database that a build may change.
func (r *rig) freshCopy(ctx context.Context, b build, data dataset, name string) error {
	template, err := r.upgraded(ctx, b, data, nil)
	if err != nil {
		return err
	}
	return r.copyDatabase(ctx, template, name)
}

func (r *rig) copyDatabase(ctx context.Context, from, to string) error {
	if err := r.dropDatabase(ctx, to); err != nil {
		return err
	}
	return execute(ctx, r.admin, "CREATE DATABASE "+to+" TEMPLATE "+from+" STRATEGY FILE_COPY")
}

// dropDatabase also ends the statements that a stopped server has left running.
func (r *rig) dropDatabase(ctx context.Context, name string) error {
	return execute(ctx, r.admin, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")
}
