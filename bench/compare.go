package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// The names of the sides.
const (
	docket       = "Docket"
	gqlgen       = "gqlgen"
	postGraphile = "PostGraphile"
	gitea        = "Gitea"
	pgbench      = "pgbench"
)

// headline is how many times longer the rounds of the most quoted scenarios are.
const headline = 4

// contender is one side of a comparison.
type contender struct {
	name string
	load.Load
	servers []*process
	// warmUp is the least time for the untimed first round.
	warmUp time.Duration
	// round takes the place of the plain load where it is set.
	round func(context.Context, time.Duration) (load.Sample, error)
}

// caller returns a contender that sends requests to servers as a member of a tenant.
func (r *rig) caller(name, tenant string, next func([]byte) load.Request, servers ...*process) contender {
	return r.callerAs(name, tenant, access.Member, next, servers...)
}

func (r *rig) callerAs(name, tenant string, role access.Role, next func([]byte) load.Request, servers ...*process) contender {
	endpoints := store.Map(servers, func(p *process) load.Endpoint { return r.as(p, tenant, role) })
	return contender{name: name, servers: servers, Load: load.Load{Endpoints: endpoints, Clients: r.Clients, Next: next}}
}

// onEachSite returns a contender for each build, which sends the requests that source makes for a project of its site.
func (r *rig) onEachSite(ctx context.Context, of project, source source) ([]contender, error) {
	return each(r.sites, func(s *site) (contender, error) {
		next, err := source(ctx, s, of)
		return r.caller(s.name, of.tenant, next, s.docket), err
	})
}

// source makes the requests of a load. Drags must know where the cards of their own site are.
type source func(context.Context, *site, project) (func([]byte) load.Request, error)

func always(request load.Request) func([]byte) load.Request {
	return func([]byte) load.Request { return request }
}

// compare warms each contender up, and then gives them rounds in a rotating order, so that a slow spell of the machine falls on all.
func (r *rig) compare(ctx context.Context, length int, contenders []contender, targets ...report.Target) ([]report.Result, error) {
	d := time.Duration(length) * r.Round
	contenders = slices.DeleteFunc(contenders, func(c contender) bool {
		if c.Next == nil {
			return false
		}
		response, _ := c.Endpoints[0].Do(ctx, c.Next(nil)) // The rounds report any other failure.
		return r.tooNew(c.name, response)
	})
	samples := make([][]load.Sample, len(contenders))
	for round := range 1 + r.Rounds {
		for turn := range contenders {
			n := (round + turn) % len(contenders)
			c := contenders[n]
			if c.round == nil {
				c.round = c.For
			}
			for _, p := range c.servers {
				if round == 1 {
					p.resetPeak()
				}
			}
			length := d
			if round == 0 {
				length = max(d, c.warmUp)
			}
			sample, err := c.round(ctx, length)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
			samples[n] = append(samples[n], sample)
		}
	}

	result := report.Result{Name: r.scenario}
	for n, c := range contenders {
		side := report.Summarize(c.name, c.Clients, samples[n][1:]...)
		for _, p := range c.servers {
			side.PeakMB += p.peakMB()
		}
		if c.Next != nil {
			request := c.Next(nil)
			if err := r.inspect(ctx, &side, c.Endpoints[0], request); err != nil {
				return nil, err
			}
			if n == 0 {
				result.Fields = rootFields(request)
			}
		}
		result.Sides = append(result.Sides, side)
	}
	r.judge(&result, targets...)
	return []report.Result{result}, r.profile(ctx, contenders[0])
}

// profile records a contender's server under its load, apart from the timed rounds.
func (r *rig) profile(ctx context.Context, c contender) error {
	if !r.Profile || c.Next == nil {
		return nil
	}
	var recorded []byte
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		recorded, err = load.Endpoint{Address: c.servers[0].profiles}.Do(ctx, load.Request{Method: http.MethodGet, Path: "/debug/pprof/profile?seconds=4"})
	}()
	if _, err := c.For(ctx, 4*time.Second); err != nil {
		return err
	}
	if <-done; err != nil {
		return err
	}
	path := r.path(strings.ReplaceAll(r.scenario, "/", "-") + ".prof")
	fmt.Println("go tool pprof bin/docket", path)
	return os.WriteFile(path, recorded, 0o644)
}
