package main

import (
	"context"
	"fmt"

	"github.com/docket/docket/server"
	"github.com/docket/docket/store"
)

type migrateCommand struct {
	server.Database `embed:""`
}

func (c *migrateCommand) Run(ctx context.Context) error {
	return c.With(ctx, func(*store.DB) error {
		fmt.Println("The database is up to date.")
		return nil
	})
}
