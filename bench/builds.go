package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/store/fault"
)

// build is a Docket to measure: that of the working tree, or that of a commit.
type build struct {
	// name is its side's name in the report, and tag keeps its databases and logs apart.
	name, tag string
	source    string
}

var today = build{name: docket, tag: "today", source: "."}

func (b build) binary() string { return filepath.Join(b.source, "bin", "docket") }

// command runs Docket with no settings from the environment.
func (r *rig) command(b build, database string, args ...string) *exec.Cmd {
	cmd := exec.Command(b.binary(), append(args, "--data-dir", r.path("docket"), "--database-url", r.url(database))...)
	for _, variable := range os.Environ() {
		if !strings.HasPrefix(variable, "DOCKET_") {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, "DOCKET_AUTH_SECRET="+r.secret)
	return cmd
}

// buildOf returns a commit's Docket, which it builds in the cache folder the first time.
func (r *rig) buildOf(ctx context.Context, revision string) (build, error) {
	commit, err := output(exec.CommandContext(ctx, "git", "rev-parse", "--verify", "--short=7", "--end-of-options", revision+"^{commit}"))
	if err != nil {
		return build{}, fmt.Errorf("this checkout has no commit %s (a shallow one needs git fetch --unshallow): %w", revision, err)
	}
	commit = strings.TrimSpace(commit)
	b := build{name: commit, tag: "earlier", source: r.path("commits", commit)}
	if _, err := os.Stat(b.binary()); err == nil {
		return b, nil
	}
	log.Print("building ", commit)
	_, err = output(exec.CommandContext(ctx, "tools/build-commit.sh", commit, b.source))
	return b, err
}

// judge works out a result's targets, and that of keeping up with the earlier commit where it took part.
func (r *rig) judge(result *report.Result, targets ...report.Target) {
	result.Judge(targets...)
	for _, earlier := range r.builds[1:] {
		result.Judge(report.Target{Metric: report.Rate, Against: earlier.name, Goal: 0.9})
	}
}

// tooNew reports whether the earlier commit refused a whole request, as it does one that uses what its schema lacks.
func (r *rig) tooNew(side string, response []byte) bool {
	return len(r.builds) > 1 && side == r.builds[1].name &&
		!gjson.GetBytes(response, "data").Exists() && gjson.GetBytes(response, "errors.0.extensions.code").Str == string(fault.InvalidInput)
}

// each returns what fn makes of each element, and stops at the first error.
func each[In, Out any](all []In, fn func(In) (Out, error)) (made []Out, err error) {
	for _, in := range all {
		out, err := fn(in)
		if err != nil {
			return nil, err
		}
		made = append(made, out)
	}
	return made, nil
}
