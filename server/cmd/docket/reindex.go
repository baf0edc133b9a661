package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/docket/docket/server"
	"github.com/docket/docket/server/broker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/search"
)

type reindexCommand struct {
	server.Database `embed:""`
	server.Events   `embed:""`
	server.Search   `embed:""`

	Tenant string `help:"Only this tenant. By default, all."`
}

func (c *reindexCommand) Run(ctx context.Context) error {
	if c.AMQPURL == "" {
		return errors.New("set DOCKET_AMQP_URL to the broker that the search service reads from")
	}
	return c.With(ctx, func(db *store.DB) error {
		total, err := search.CountIssues(ctx, db, c.Tenant)
		if err != nil {
			return err
		}
		if total == 0 && c.Tenant != "" {
			return fmt.Errorf("the tenant %q has no issues", c.Tenant)
		}
		relay, err := broker.NewRelay(ctx, db, c.AMQPURL, c.SearchURL != "")
		if err != nil {
			return err
		}
		defer relay.Close()

		var bar progressBar
		done := 0
		err = relay.Reindex(ctx, c.Tenant, func(issues int) {
			done += issues
			bar.show("Publishing", done, total)
		})
		if bar.clear(); err == nil {
			fmt.Printf("Published %d issues with their comments.\n", done)
		}
		return err
	})
}
