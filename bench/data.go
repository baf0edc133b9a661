package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/docket/docket/bench/seed"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

const mainTenant = "acme"

type project struct {
	tenant, key string
	size        int
}

var (
	small   = project{mainTenant, "SMALL", 1000}
	big     = project{mainTenant, "BIG", 100_000}
	huge    = project{mainTenant, "HUGE", 1_000_000}
	foreign = project{"globex", "OTHER", 10_000}
	usual   = []project{small, big, {mainTenant, "WEB", 3000}, {mainTenant, "OPS", 2000}, foreign, {"initech", "BIG", 4000}}
)

func spaceOf(tenant string) store.ID { return store.ID{}.Derive(tenant) }

// seeded answers a database that holds the projects. It is kept until the migrations or the seeder change.
func (r *rig) seeded(ctx context.Context, kind string, projects ...project) (string, error) {
	migrations, _ := filepath.Glob("migrations/*.sql") // The patterns are well formed.
	seeder, _ := filepath.Glob("bench/seed/*.go")
	sources := fmt.Append(nil, projects)
	for _, file := range slices.Concat(migrations, seeder) {
		text, err := os.ReadFile(file)
		if err != nil {
			return "", err
		}
		if !strings.HasSuffix(file, "_test.go") {
			sources = append(sources, text...)
		}
	}
	name := fmt.Sprintf("%s_%.6x", kind, sha256.Sum256(sources))

	rows, _ := r.admin.Query(ctx, "SELECT datname FROM pg_database WHERE starts_with(datname, $1)", kind+"_")
	present, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || slices.Contains(present, name) {
		return name, err
	}
	draft := kind + "_draft"
	drops := store.Map(present, func(old string) string { return "DROP DATABASE " + old })
	if err := execute(ctx, r.admin, append(drops, "CREATE DATABASE "+draft)...); err != nil {
		return "", err
	}
	if err := r.fill(ctx, draft, projects); err != nil {
		return "", err
	}
	return name, execute(ctx, r.admin, "ALTER DATABASE "+draft+" RENAME TO "+name, "CHECKPOINT")
}

func (r *rig) fill(ctx context.Context, database string, projects []project) error {
	defer r.closeTo(len(r.closers))
	s, err := r.serve(ctx, "seeding", database)
	if err != nil {
		return err
	}
	made := make([]*seed.Project, len(projects))
	for n, p := range projects {
		if made[n], err = seed.NewProject(ctx, r.as(s.docket, p.tenant, access.Admin), spaceOf(p.tenant), p.key); err != nil {
			return err
		}
	}
	return seed.Bulk(ctx, s.owner, func() error {
		for n, p := range projects {
			log.Printf("seeding %d issues", p.size)
			if err := seed.Fill(ctx, s.owner, p.tenant, made[n], p.size); err != nil {
				return err
			}
		}
		log.Print("building indexes")
		return nil
	})
}

func (r *rig) copyOfSeed(ctx context.Context, name string) error {
	template, err := r.seeded(ctx, "usual", usual...)
	if err != nil {
		return err
	}
	return execute(ctx, r.admin, "DROP DATABASE IF EXISTS "+name, "CREATE DATABASE "+name+" TEMPLATE "+template+" STRATEGY FILE_COPY")
}

func (r *rig) project(ctx context.Context, s *site, p project) (*seed.Project, error) {
	return seed.Describe(ctx, r.as(s.docket, p.tenant, access.Member), p.key)
}
