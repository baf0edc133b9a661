package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"
	_ "time/tzdata" // --time-zone works in an image that has no zone files.

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/docket/docket/importer"
	"github.com/docket/docket/importer/issuecsv"
	"github.com/docket/docket/server"
	"github.com/docket/docket/store"
)

type importCommand struct {
	File      string            `arg:"" type:"existingfile" help:"A CSV export from Jira, Linear or Docket."`
	Tenant    string            `required:"" help:"The tenant."`
	Space     store.ID          `required:"" placeholder:"UUID" help:"The project's space."`
	Project   string            `required:"" placeholder:"KEY" help:"The project's key. The project is created where there is none."`
	DryRun    bool              `help:"Check the file and print the summary, but change nothing."`
	TimeZone  string            `default:"UTC" help:"The zone of times that name none, such as Europe/Berlin."`
	DateOrder string            `enum:",dmy,mdy,ymd" default:"" placeholder:"dmy|mdy|ymd" help:"How to read dates such as 03/04/2025, where the file does not settle it."`
	Only      string            `placeholder:"PREFIX" help:"Import only the issues whose keys have this prefix, from a file of several projects or teams."`
	User      map[string]string `placeholder:"NAME=SUBJECT" help:"The token subject of a person whom the file knows by this name or account id. May be repeated."`

	server.Database `embed:""`
}

func (c *importCommand) Run(ctx context.Context) error {
	zone, err := time.LoadLocation(c.TimeZone)
	if err != nil {
		return fmt.Errorf("--time-zone takes a name such as Europe/Berlin: %w", err)
	}
	src, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer src.Close()
	file, err := issuecsv.Open(src, issuecsv.Options{Zone: zone, DateOrder: issuecsv.DateOrder(c.DateOrder)})
	if err != nil {
		return err
	}
	return c.With(ctx, func(db *store.DB) error {
		var bar progressBar
		report, err := importer.Import(ctx, db, file, importer.ImportOptions{
			Tenant: c.Tenant, Space: c.Space, Project: c.Project, DryRun: c.DryRun, Only: c.Only, Users: c.User, Progress: bar.show,
		})
		bar.clear()
		if ctx.Err() != nil && err != nil {
			return errors.New("interrupted; run the same command again to go on")
		} else if err != nil {
			return err
		}
		_, err = fmt.Print(report)
		return err
	})
}

// progressBar draws one step at a time, on a terminal only. A failure to draw is no reason to stop.
type progressBar struct {
	step string
	bar  *progressbar.ProgressBar
}

func (p *progressBar) show(step string, done, total int) {
	if total == 0 || !term.IsTerminal(int(os.Stderr.Fd())) {
		return
	}
	if step != p.step {
		p.clear()
		p.step, p.bar = step, progressbar.NewOptions(total, progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(step), progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set(min(done, total))
}

func (p *progressBar) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
