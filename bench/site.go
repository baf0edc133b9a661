package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/server/auth"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// site is a database with a Docket.
type site struct {
	build
	database string
	owner    *pgxpool.Pool
	docket   *process
}

// openSites serves the usual data with each build, for the rest of the run.
func (r *rig) openSites(ctx context.Context) (err error) {
	if r.sites == nil {
		r.sites, err = each(r.builds, func(b build) (*site, error) {
			database := "run_" + b.tag
			if !r.Reuse {
				if err := r.freshCopy(ctx, b, usual, database); err != nil {
					return nil, err
				}
			}
			return r.serve(ctx, b, "docket", database)
		})
	}
	return err
}

// home is today's Docket on the usual data, which the peers share.
func (r *rig) home() *site { return r.sites[0] }

// serve starts a build on a database, with a rate limit that one caller cannot reach.
func (r *rig) serve(ctx context.Context, b build, name, database string, flags ...string) (*site, error) {
	return r.serveAsIs(ctx, b, name, database, append([]string{"--rate-limit", "1000000"}, flags...)...)
}

func (r *rig) serveAsIs(ctx context.Context, b build, name, database string, flags ...string) (s *site, err error) {
	s = &site{build: b, database: database}
	address, profiles := freeAddress(), freeAddress()
	cmd := r.command(b, database, append([]string{"serve", "--listen", address, "--profile-listen", profiles}, flags...)...)
	if s.docket, err = r.start(ctx, name+"-"+b.tag, cmd, address, "/readyz"); err != nil {
		return nil, err
	}
	s.docket.profiles = profiles
	s.owner, err = r.connect(ctx, database)
	return s, err
}

// as returns a server as the benchmark's user in a tenant calls it.
func (r *rig) as(p *process, tenant string, role access.Role) load.Endpoint {
	return r.user(p, project{tenant: tenant}, "bench", role)
}

// user returns a server as someone who works in a project calls it. All but admins have a grant on one space, as most callers do.
func (r *rig) user(p *process, in project, subject string, role access.Role) load.Endpoint {
	actor := &access.Actor{Tenant: in.tenant, Subject: subject, Name: "Benchmark", Spaces: access.Grants{in.space().String(): role}}
	if role == access.Admin {
		actor.Spaces, actor.Workspaces = access.Grants{access.Every: role}, access.Grants{access.Every: role}
	}
	token, err := auth.Mint(r.secret, actor, time.Now().Add(24*time.Hour))
	if err != nil {
		panic(err) // The secret is long enough.
	}
	return load.Endpoint{Address: p.address, Token: token}
}

// sessionOptions returns PGOPTIONS for a session that is set up as Docket's are.
func (r *rig) sessionOptions(ctx context.Context) (string, error) {
	db, err := store.Open(ctx, r.url(r.home().database))
	if err != nil {
		return "", err
	}
	defer db.Close()
	return store.AcrossTenants(ctx, db, func(tx *store.Tx) (string, error) {
		return store.Value[string](ctx, tx, store.SQL(`SELECT string_agg('-c ' || name || '=' || setting, ' ')
			FROM pg_settings WHERE source = 'session' AND NOT starts_with(name, 'transaction_')`))
	})
}

func (r *rig) hold(ctx context.Context) error {
	if err := r.openSites(ctx); err != nil {
		return err
	}
	session, err := r.sessionOptions(ctx)
	if err != nil {
		log.Print(err)
	}
	api := r.as(r.home().docket, mainTenant, access.Admin)
	fmt.Printf("GraphiQL: http://%s/#token=%s\nProfiles: http://%s/debug/pprof/\nSQL, as a request sees it:\n", api.Address, api.Token, r.home().docket.profiles)
	fmt.Printf("PGOPTIONS='%s -c role=pg_database_owner -c docket.tenant=%s -c docket.spaces=%s' psql '%s'\n",
		session, mainTenant, spaceOf(mainTenant), r.url(r.home().database))
	<-ctx.Done()
	return nil
}
