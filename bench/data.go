package main

import (
	"context"
	"log"

	"github.com/docket/docket/bench/seed"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

const mainTenant = "acme"

type project struct {
	tenant, key string
	size        int
	// uniform gives all issues the same status, label and option.
	uniform bool
	// apart puts the project in its tenant's second space.
	apart bool
}

// dataset is what one database holds. Each ledger is a number of filed items, in a tenant of its own.
type dataset struct {
	name     string
	projects []project
	ledgers  []int
}

var (
	small   = project{tenant: mainTenant, key: "SMALL", size: 1000}
	big     = project{tenant: mainTenant, key: "BIG", size: 100_000}
	huge    = project{tenant: mainTenant, key: "HUGE", size: 1_000_000}
	foreign = project{tenant: "globex", key: "OTHER", size: 10_000}
	usual   = dataset{name: "usual", ledgers: []int{100, 10_000}, projects: []project{
		small, big, {tenant: mainTenant, key: "WEB", size: 3000}, {tenant: mainTenant, key: "OPS", size: 2000},
		foreign, {tenant: "initech", key: "BIG", size: 4000},
	}}
	hugeAlone  = dataset{name: "huge", projects: []project{huge}}
	smallAlone = dataset{name: "small", projects: []project{small}}
)

func spaceOf(tenant string) store.ID { return store.ID{}.Derive(tenant) }

func (p project) space() store.ID {
	if p.apart {
		return spaceOf(p.tenant).Derive("apart")
	}
	return spaceOf(p.tenant)
}

// fill writes a dataset into an empty database, through the release whose format the seeder writes.
func (r *rig) fill(ctx context.Context, database string, data dataset) error {
	defer r.closeTo(len(r.closers))
	release, err := r.buildOf(ctx, seed.Release)
	if err != nil {
		return err
	}
	s, err := r.serve(ctx, release, "seeding", database)
	if err != nil {
		return err
	}
	made, err := each(data.projects, func(p project) (*seed.Project, error) {
		return seed.NewProject(ctx, r.as(s.docket, p.tenant, access.Admin), p.space(), p.key)
	})
	if err != nil {
		return err
	}
	return seed.Bulk(ctx, s.owner, func() error {
		for _, items := range data.ledgers {
			if err := seed.Ledger(ctx, s.owner, r.as(s.docket, ledgerTenant(items), access.Admin), ledgerTenant(items), items); err != nil {
				return err
			}
		}
		for n, p := range data.projects {
			log.Printf("seeding %d issues", p.size)
			if err := seed.Fill(ctx, s.owner, p.tenant, made[n], p.size, p.uniform); err != nil {
				return err
			}
		}
		log.Print("building indexes")
		return nil
	})
}

func (r *rig) project(ctx context.Context, s *site, p project) (*seed.Project, error) {
	return seed.Describe(ctx, r.user(s.docket, p, "bench", access.Member), p.key)
}
