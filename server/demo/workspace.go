package demo

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/connector"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/ledger"
	"github.com/docket/docket/store/project"
)

const workspace = "ops"

// Connect binds the workspace ops to the project OPS, and has three runs file there. Like Fill, it does so once.
func Connect(ctx context.Context, db *store.DB, c *connector.Connector) error {
	wanted, err := store.Read(ctx, db, User(), func(tx *store.Tx) (bool, error) {
		used, err := ledger.Workspaces(ctx, tx)
		if err != nil || len(used) > 0 {
			return false, err
		}
		p, err := project.Projects.Lookup(ctx, tx, "OPS")
		return p != nil && p.ArchivedAt == nil, err
	})
	if err != nil || !wanted {
		return err
	}
	if _, err := c.Bind(ctx, User(), connector.BindInput{WorkspaceID: workspace, Tracker: ledger.Docket, Project: "OPS", Labels: []string{"automation"}}); err != nil {
		return err
	}

	var disk *connector.Filing // The last of them.
	for _, in := range []connector.FileInput{
		{Key: "backup/nightly", Chain: "run-1", Title: "The nightly backup took twice as long as usual", Priority: new(issue.Low)},
		{Key: "tls/shop", Chain: "run-1", Title: "The shop's certificate expires in 14 days", Priority: new(issue.High)},
		{Key: "disk/db-1", Chain: "run-2", Title: "Disk is 92% full on db-1", Priority: new(issue.Urgent)},
	} {
		in.WorkspaceID = workspace
		if disk, err = c.File(ctx, User(), in); err != nil {
			return err
		}
	}
	if _, err := c.Comment(ctx, User(), connector.CommentInput{
		WorkspaceID: workspace, ItemKey: disk.Item.Key, Key: "disk/db-1/run-3", Chain: "run-3", Body: "Still rising: 96%.",
	}); err != nil {
		return err
	}

	// The follower publishes what a person then does.
	_, err = store.Write(ctx, db, person("backend"), func(tx *store.Tx) (*filler, error) {
		f := &filler{ctx: ctx, tx: tx}
		do(f, issue.Update, issue.UpdateInput{ID: disk.Item.ItemID, Patch: &issue.Patch{AssigneeID: graphql.OmittableOf(new("backend"))}})
		do(f, comment.Create, comment.CreateInput{IssueID: disk.Item.ItemID, Body: "Old WAL files. Cleaning up now."})
		return f, f.err
	})
	return err
}
