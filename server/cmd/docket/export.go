package main

import (
	"context"
	"os"

	"github.com/docket/docket/exporter"
	"github.com/docket/docket/server"
	"github.com/docket/docket/store"
)

type exportCommand struct {
	File    string `arg:"" default:"-" help:"The file to write. By default it is standard output."`
	Tenant  string `required:"" help:"The tenant."`
	Project string `required:"" placeholder:"KEY" help:"The project's key."`

	server.Database `embed:""`
}

func (c *exportCommand) Run(ctx context.Context) error {
	return c.With(ctx, func(db *store.DB) error {
		return writeWhole(c.File, func(to *os.File) error { return exporter.Export(ctx, db, c.Tenant, c.Project, to) })
	})
}
