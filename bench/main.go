// Bench times Docket beside its peers, on one machine and one PostgreSQL. Run it from the top of the
// repository with `make bench`; docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/alecthomas/kong"

	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/store"
)

type options struct {
	Run     *regexp.Regexp `arg:"" optional:"" default:"." help:"Run the scenarios whose names match, such as ^read/board$."`
	List    bool           `help:"List the scenarios and exit."`
	Peers   []string       `default:"postgraphile,gqlgen,gitea,pgbench" help:"What to compare with, or none."`
	Against string         `placeholder:"COMMIT" help:"Run an earlier commit as one more side."`
	Long    bool           `help:"Also run the long scenarios, whose names end in 1000000. A pattern with that number does so too."`
	Clients int            `default:"16" help:"How many clients send at once."`
	Rounds  int            `default:"4" help:"How many rounds follow the warm-up."`
	Round   time.Duration  `default:"400ms" help:"The length of a round. Headline scenarios take four times as long."`
	Seed    uint64         `help:"Repeat the random selections of an earlier run."`
	Profile bool           `help:"Write a CPU profile of the server for each scenario to the cache folder."`
	SQL     bool           `help:"Print the statements of one request of each side."`
	Reuse   bool           `help:"Keep the data as the last run left it, in place of a fresh copy."`
	Hold    bool           `help:"Afterwards keep everything running, and say how to reach it."`
	Merge   bool           `help:"Add to the results of earlier runs, in place of replacing them."`
	Publish string         `placeholder:"PAGE" help:"Run nothing, and write the saved results into this Markdown page."`
	Cache   string         `type:"path" default:"/var/tmp/docket-bench-${uid}" help:"Holds the seeded databases, the peers, the logs and results.json."`
}

// scenario is something that can be chosen by name.
type scenario struct {
	name string
	run  func(context.Context, *rig) ([]report.Result, error)
}

// scenarios lists reads before writes, so that they find the data as it was seeded.
func scenarios() []scenario {
	return slices.Concat(upgrades(),
		onUsualData(reads(), trackerReads(), []scenario{{"random", random}}, costs(), writes(), lives(), strains()),
		[]scenario{{"events", events}}, scales(), searchScales(), largeChanges(), abuses())
}

// onUsualData has scenarios share the rig's sites.
func onUsualData(groups ...[]scenario) []scenario {
	return store.Map(slices.Concat(groups...), func(s scenario) scenario {
		return scenario{s.name, func(ctx context.Context, r *rig) ([]report.Result, error) {
			if err := r.openSites(ctx); err != nil {
				return nil, err
			}
			return s.run(ctx, r)
		}}
	})
}

// omits reports whether a scenario was not asked for.
func (o options) omits(s scenario) bool {
	million := strconv.Itoa(huge.size)
	return !o.Run.MatchString(s.name) || strings.HasSuffix(s.name, million) && !o.Long && !strings.Contains(o.Run.String(), million)
}

func main() {
	var opts options
	command := kong.Parse(&opts, kong.Name("bench"), kong.Vars{"uid": strconv.Itoa(os.Getuid())})
	log.SetFlags(log.Ltime)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := opts.run(ctx)
	stop()
	command.FatalIfErrorf(err)
}

func (o options) run(ctx context.Context) error {
	chosen := slices.DeleteFunc(scenarios(), o.omits)
	path := filepath.Join(o.Cache, "results.json")
	saved, err := report.Read(path)
	switch {
	case err != nil:
		return err
	case o.Clients < 1 || o.Rounds < 1:
		return errors.New("--clients and --rounds must be at least 1")
	case o.Publish != "" && len(saved.Results) == 0:
		return fmt.Errorf("%s holds no results: run make bench first", path)
	case o.Publish != "":
		return saved.Publish(o.Publish)
	case o.List:
		for _, s := range chosen {
			fmt.Println(s.name)
		}
		return nil
	case len(chosen) == 0 && !o.Hold:
		return fmt.Errorf("no scenario matches %s: see --list", o.Run)
	case !o.Merge:
		saved = &report.Report{}
	}

	r := &rig{options: o}
	defer r.close()
	if err := r.open(ctx); err != nil {
		return err
	}
	saved.Machine = r.machine
	var failures error
	for _, s := range chosen {
		log.Print(s.name)
		r.scenario = s.name
		results, err := s.run(ctx, r)
		if ctx.Err() != nil {
			break
		}
		saved.Results = slices.DeleteFunc(saved.Results, func(old report.Result) bool { return old.Name == s.name && old.Error != "" })
		if err != nil {
			log.Print(err)
			results, failures = append(results, report.Result{Name: s.name, Error: err.Error()}), errors.New("some scenarios failed")
		}
		for _, result := range results {
			result.Commit, result.At = r.commit, time.Now()
			saved.Merge(result)
		}
		if err := saved.Write(path); err != nil {
			return err
		}
	}
	if o.Merge || o.Run.String() == "." {
		saved.Untimed = untimed(saved.Results)
	}
	saved.Print(os.Stdout)
	log.Print("results are in ", path)
	if err := saved.Write(path); err != nil {
		return err
	}
	if o.Hold {
		return errors.Join(failures, r.hold(ctx))
	}
	return failures
}
