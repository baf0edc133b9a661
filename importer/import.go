// Package importer brings issues into a project from a CSV export.
//
// An import has four steps. It checks the whole file; creates the project and what else the rows refer to, in one
// transaction; adds the issues in batches; and joins them with parents and links. Each batch commits together with
// its record in package imported, so a second run goes on where the first one stopped.
package importer

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/docket/docket/importer/issuecsv"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/imported"
	"github.com/docket/docket/store/project"
)

// ImportOptions say where a file's issues go.
type ImportOptions struct {
	Tenant string
	Space  store.ID
	// Project is the key of a project in the space, which is created where there is none.
	Project string
	DryRun  bool
	// Only, unless empty, is the prefix of the keys to import.
	Only string
	// Users gives the subjects of people, by their names or account ids in the file.
	Users map[string]string
	// Progress, unless nil, is called after each batch.
	Progress func(step string, done, total int)
}

// job is one run of an import.
type job struct {
	ImportOptions
	db     *store.DB
	actor  *access.Actor
	file   *issuecsv.File
	report *Report
	// projectID is zero until the project exists.
	projectID store.ID

	// What the check leaves.
	spool   *spool
	entries []*entry
	byName  map[string]*entry
	queue   []*entry
	needs   needs
	// projectName is what the source calls the project whose numbers are kept.
	projectName string

	// What the preparation leaves.
	found found
	// hierarchy is set in a dry run, which rolls back the project and the types that it tells of.
	hierarchy *hierarchy
}

// errDryRun rolls the preparation back.
var errDryRun = errors.New("dry run")

// Import brings a file's issues into a project, but for those that the project has had before. A fault in the file changes nothing.
func Import(ctx context.Context, db *store.DB, file *issuecsv.File, opts ImportOptions) (*Report, error) {
	if strings.TrimSpace(opts.Tenant) == "" {
		return nil, errors.New("the tenant must not be empty")
	}
	if file.Len() == 0 {
		return nil, errors.New("the file has a header and no issues")
	}
	spool, err := newSpool()
	if err != nil {
		return nil, err
	}
	defer spool.close()

	j := &job{
		ImportOptions: opts, db: db, actor: access.System(opts.Tenant), file: file, spool: spool,
		byName: map[string]*entry{}, needs: needs{people: map[string]issuecsv.Person{}, sprints: map[sprintKey]*sprintNeed{}},
		report: &Report{Source: file.Source(), Project: strings.ToUpper(opts.Project), DryRun: opts.DryRun},
	}
	j.report.UnusedColumns, j.report.EmptyColumns = file.Unused()
	if _, err := store.Read(ctx, db, j.actor, func(tx *store.Tx) (*project.Project, error) { return j.findProject(ctx, tx) }); err != nil {
		return nil, err
	}
	if err := j.check(ctx); err != nil {
		return nil, err
	}
	if err := j.write(ctx, j.prepare); errors.Is(err, errDryRun) {
		return j.report, j.forecast(ctx)
	} else if err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{j.addIssues, j.addRelations, j.analyze} {
		if err := step(ctx); err != nil {
			return nil, fmt.Errorf("stopped after %d new issues; run the same command again to go on: %w", j.report.Issues, err)
		}
	}
	return j.report, nil
}

// findProject returns nil where the tenant has no project with the key.
func (j *job) findProject(ctx context.Context, tx *store.Tx) (*project.Project, error) {
	p, err := project.Projects.Lookup(ctx, tx, j.Project)
	if p == nil {
		return nil, err
	}
	if p.SpaceID != j.Space {
		return nil, fmt.Errorf("the project %s is in another space, %s", p.Key, p.SpaceID)
	}
	j.projectID = p.ID
	return p, p.Writable(tx, access.Admin)
}

func (j *job) write(ctx context.Context, fn func(context.Context, *store.Tx) error) error {
	_, err := store.Write(ctx, j.db, j.actor, func(tx *store.Tx) (struct{}, error) { return struct{}{}, fn(ctx, tx) })
	return err
}

func (j *job) analyze(ctx context.Context) error { return imported.Analyze(ctx, j.db) }

// analyzeOnGrowth analyzes as a count passes 500, 4,000, 32,000 and so on. A plan that was made
// for an empty table may read all of it, which would make each batch slower than the last.
func (j *job) analyzeOnGrowth(ctx context.Context, before, after int) error {
	for mark := 500; mark <= after; mark *= 8 {
		if before < mark {
			return j.analyze(ctx)
		}
	}
	return nil
}

func (j *job) progress(step string, done, total int) {
	if j.Progress != nil {
		j.Progress(step, done, total)
	}
}
