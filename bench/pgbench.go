package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/server/localpg"
)

var (
	loggedValue = regexp.MustCompile(`\$(\d+) = (NULL|'(?:[^']|'')*')`)
	parameter   = regexp.MustCompile(`\$\d+`)
	// A repeated activity entry needs a new id. Bun lists that column first.
	activityID = regexp.MustCompile(`(?s)^(INSERT INTO "?activity"? .*?VALUES \()\$1\b`)
	// pgbench cannot start a write again, so it waits for a lock as long as that takes.
	lockPatience = regexp.MustCompile(`(take_lock\(uuid_hash_extended\(id, 0\)), \$\d+, \$\d+\)`)
	// pgbench would read the upper bound of a slice as a variable.
	arraySlice = regexp.MustCompile(`(\w):(\w)`)
	pgbenchTPS = regexp.MustCompile(`tps = ([\d.]+)`)
)

// script is recorded statements as pgbench repeats them: prepared, with bound values, and each transaction in one round trip.
type script struct {
	text      strings.Builder
	variables []string
}

func (s *script) add(statements []statement) {
	for _, st := range statements {
		values := map[string]string{}
		for _, match := range loggedValue.FindAllStringSubmatch(st.Detail, -1) {
			values["$"+match[1]] = match[2]
		}
		if strings.HasPrefix(st.Message, "BEGIN") {
			s.text.WriteString("\\startpipeline\n")
		}
		text := lockPatience.ReplaceAllString(arraySlice.ReplaceAllString(st.Message, "$1: $2"), "$1, 60000, '{}')")
		s.text.WriteString(parameter.ReplaceAllStringFunc(activityID.ReplaceAllString(text, "${1}gen_random_uuid()"), func(name string) string {
			value := values[name]
			if !strings.HasPrefix(value, "'") {
				return "NULL"
			}
			value = strings.ReplaceAll(value[1:len(value)-1], "''", "'")
			if !slices.Contains(s.variables, value) {
				s.variables = append(s.variables, value)
			}
			return fmt.Sprint(":v", slices.Index(s.variables, value))
		}) + ";\n")
		if st.Message == "COMMIT" || st.Message == "ROLLBACK" {
			s.text.WriteString("\\endpipeline\n")
		}
	}
}

// replay runs a script that stands for so many requests.
func (r *rig) replay(ctx context.Context, s *script, requests int, d time.Duration) (load.Sample, error) {
	programs, err := localpg.Clients(ctx, "", "pgbench", r.major)
	if err != nil {
		return load.Sample{}, err
	}
	session, err := r.sessionOptions(ctx)
	if err != nil {
		return load.Sample{}, err
	}
	path := r.path("pgbench.sql")
	if err := os.WriteFile(path, []byte(s.text.String()), 0o644); err != nil {
		return load.Sample{}, err
	}
	args := []string{"--no-vacuum", "--protocol=prepared", "--file", path, "--client", strconv.Itoa(r.Clients), "--time", strconv.Itoa(int(d.Seconds()) + 1)}
	for n, value := range s.variables {
		args = append(args, fmt.Sprintf("--define=v%d=%s", n, value))
	}
	cmd := exec.CommandContext(ctx, programs[0], append(args, r.url(r.home().database))...)
	cmd.Env = append(os.Environ(), "PGOPTIONS="+session)
	out, err := output(cmd)
	match := pgbenchTPS.FindStringSubmatch(out)
	if match == nil {
		return load.Sample{}, fmt.Errorf("pgbench gave no rate: %w", err)
	}
	rate, err := strconv.ParseFloat(match[1], 64)
	return load.Sample{Rate: rate * float64(requests)}, err
}

// readFloor repeats the statements of one of Docket's reads.
func (r *rig) readFloor(own contender) contender {
	return contender{name: pgbench, Load: load.Load{Clients: r.Clients}, round: func(ctx context.Context, d time.Duration) (load.Sample, error) {
		statements, err := r.record(ctx, func() error {
			_, err := own.Endpoints[0].Do(ctx, own.Next(nil))
			return err
		})
		if err != nil {
			return load.Sample{}, err
		}
		var s script
		s.add(statements)
		return r.replay(ctx, &s, 1, d)
	}}
}

// dragFloor has each client repeat two of Docket's drags, which take a card of its own to and fro, so that each one changes the row.
// They are recorded afresh for each round, while their ranks are still free.
func (r *rig) dragFloor(d *dragger, api load.Endpoint) contender {
	return contender{name: pgbench, Load: load.Load{Clients: r.Clients}, round: func(ctx context.Context, length time.Duration) (load.Sample, error) {
		var s script
		anchor := rand.IntN(big.size)
		for client, card := range rand.Perm(len(d.cards))[:r.Clients] {
			drop := func(column int) error {
				anchor++ // Two drops on one anchor could get the same rank.
				_, err := api.Do(ctx, d.drop(nil, d.cards[card], column%len(d.columns), anchor))
				return err
			}
			if err := drop(client); err != nil {
				return load.Sample{}, err
			}
			statements, err := r.record(ctx, func() error { return errors.Join(drop(client+1), drop(client)) })
			if err != nil {
				return load.Sample{}, err
			}
			fmt.Fprintf(&s.text, "\\if :client_id = %d\n", client)
			s.add(statements)
			s.text.WriteString("\\endif\n")
		}
		return r.replay(ctx, &s, 2, length)
	}}
}
