package server

import (
	"time"

	"github.com/alecthomas/kong"
)

// Config is everything that `docket serve` can be told. kong makes a flag and a DOCKET_* variable of each field;
// a feature keeps its own group in its own file, and docs/configuration.md lists them all.
type Config struct {
	Listen          string        `default:"127.0.0.1:8080" help:"Where to serve."`
	Demo            bool          `help:"Fill an empty database with a demo tenant, and print a GraphiQL address that is signed in to it."`
	PublicURL       string        `placeholder:"URL" help:"Where clients reach the server, for the addresses that it hands out. By default it is where it listens."`
	ShutdownDelay   time.Duration `default:"0s" help:"How long to go on serving after SIGTERM, with /readyz failing, so that a load balancer notices first."`
	ShutdownTimeout time.Duration `default:"25s" help:"How long requests may then take to finish."`

	Database    `embed:"" group:"Database"`
	Identity    `embed:"" group:"Identity"`
	Limits      `embed:"" group:"Limits"`
	Events      `embed:"" group:"Events"`
	Search      `embed:"" group:"Search"`
	Trackers    `embed:"" group:"Trackers"`
	Maintenance `embed:"" group:"Maintenance"`
	Telemetry   `embed:"" group:"Telemetry"`
	Benchmark   `embed:""`
}

// DefaultConfig returns what `docket serve` uses with no flag and no variable.
func DefaultConfig() Config {
	var cfg Config
	if err := kong.ApplyDefaults(&cfg); err != nil {
		panic(err) // Only a malformed tag can cause it.
	}
	return cfg
}
