package demo_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/server"
	"github.com/docket/docket/server/demo"
	"github.com/docket/docket/server/servertest"
)

func TestTheWorkspaceHasItemsAndEvents(t *testing.T) {
	c := servertest.Start(t, func(c *server.Config) { c.Demo = true }).As(t, demo.User())
	read := func(path string) string {
		return c.Must(`{ workspace(id: "ops") { trackerItems { nodes { chains } } trackerEvents { nodes { kind } } } }`, nil).Get("workspace." + path).Raw
	}
	assert.JSONEq(t, `[["run-2", "run-3"], ["run-1"], ["run-1"]]`, read("trackerItems.nodes.#.chains"))
	servertest.Eventually(t, "the follower's first read", func() bool { return read("trackerEvents.nodes") != "[]" })
	assert.JSONEq(t, `["ITEM_CHANGED", "ITEM_COMMENTED"]`, read("trackerEvents.nodes.#.kind"))
}
