// Docket is an issue tracker served as a GraphQL API. Run `docket --help` for its commands.
package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/docket/docket/server"
	"github.com/docket/docket/server/telemetry"
)

// commands has a field for each command. kong calls its method Run, with a context that ends on SIGINT or SIGTERM.
type commands struct {
	telemetry.Logs `embed:""`
	Version        kong.VersionFlag `env:"-" help:"Print the version and exit."`

	Serve   serveCommand   `cmd:"" help:"Migrate the database, then serve."`
	Token   tokenCommand   `cmd:"" help:"Print a token for a tenant, a subject and grants."`
	Migrate migrateCommand `cmd:"" help:"Migrate the database and exit."`
	Import  importCommand  `cmd:"" help:"Read a CSV export from Jira, Linear or Docket into a project. Servers may keep running."`
	Export  exportCommand  `cmd:"" help:"Write a project's issues as CSV."`
	Reindex reindexCommand `cmd:"" help:"Publish every issue and comment again, for a search service. Servers may keep running."`
	Backup  backupCommand  `cmd:"" help:"Write all the data, as of one instant, to a file. Servers may keep running."`
	Restore restoreCommand `cmd:"" help:"Load a backup into a database that no server is using."`
}

func newParser(cli *commands) *kong.Kong {
	return kong.Must(cli, kong.Name("docket"), kong.Description("An issue tracker served as a GraphQL API."),
		kong.DefaultEnvars("DOCKET"), kong.Vars{"version": server.Version()}, kong.ShortUsageOnError(),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
}

func main() {
	// Deployment templates leave unused variables empty, and an empty DOCKET_LISTEN would mean every interface.
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); value == "" && strings.HasPrefix(name, "DOCKET_") {
			_ = os.Unsetenv(name)
		}
	}
	var cli commands
	parser := newParser(&cli)
	command, err := parser.Parse(os.Args[1:])
	parser.FatalIfErrorf(err)
	cli.Install(os.Stderr)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	command.BindTo(ctx, (*context.Context)(nil))
	parser.FatalIfErrorf(command.Run())
}
