package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
)

// statement is an entry of PostgreSQL's log. Detail holds the values of its parameters.
type statement struct {
	PID                     int
	DBName, Message, Detail string
}

var logged = regexp.MustCompile(`^(statement|execute [^:]*): `)

// record returns the statements that requests cause while send runs, a transaction at a time.
// Reading them from PostgreSQL's own log counts every contender in the same way, and costs nothing in the timed rounds.
func (r *rig) record(ctx context.Context, send func() error) (all []statement, err error) {
	path := r.path("postgres", "data", "log", "statements.json")
	if err := errors.Join(os.Truncate(path, 0), r.configure(ctx, "log_statement = 'all'")); err != nil {
		return nil, err
	}
	if err := errors.Join(send(), r.configure(ctx, "log_statement = none")); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	open := map[int][]statement{}
	for line := range bytes.Lines(text) {
		var s statement
		if json.Unmarshal(line, &s) != nil || !logged.MatchString(s.Message) {
			continue
		}
		s.Message = logged.ReplaceAllString(s.Message, "")
		switch verb, _, _ := strings.Cut(strings.ToUpper(s.Message), " "); {
		case s.DBName == "gitea":
			all = append(all, s)
		case verb == "BEGIN":
			open[s.PID] = []statement{s}
		case verb != "COMMIT" && verb != "ROLLBACK":
			open[s.PID] = append(open[s.PID], s)
		// Background jobs look for work without naming a tenant.
		case slices.ContainsFunc(open[s.PID], func(s statement) bool { return strings.Contains(s.Message+s.Detail, "docket.tenant") }):
			all = append(append(all, open[s.PID]...), s)
		}
	}
	return all, err
}

// inspect sends one request, and notes its statements and the size of its answer.
func (r *rig) inspect(ctx context.Context, side *report.Side, to load.Endpoint, request load.Request) error {
	statements, err := r.record(ctx, func() error {
		body, err := to.Do(ctx, request)
		side.Bytes = len(body)
		return err
	})
	side.Statements = len(statements)
	if r.SQL {
		fmt.Printf("-- %s, %s\n", r.scenario, side.Name)
		for _, s := range statements {
			fmt.Printf("%s;\n-- %.1000s\n", s.Message, s.Detail)
		}
	}
	return err
}
