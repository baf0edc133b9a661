package importer_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/docket/docket/importer"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/link"
)

func (w *world) purge(key string) {
	w.Helper()
	do(w, issue.Delete, store.ByRef{ID: key})
	_, err := issue.Purge(w.Context(), w.db, time.Now().Add(time.Hour))
	require.NoError(w, err)
}

// manyRows takes several batches. Each row but the last is a child of the last, and has a comment.
func manyRows() string {
	var b strings.Builder
	b.WriteString("Summary,Issue key,Parent key,Comment\n")
	for n := 1; n < 600; n++ {
		fmt.Fprintf(&b, "Row %d,WEB-%d,WEB-600,hello\n", n, n)
	}
	return b.String() + "Row 600,WEB-600\n"
}

const totals = `SELECT concat_ws(' ', count(*), count(DISTINCT title), count(parent_id), (SELECT count(*) FROM comment),
	bool_and(title = 'Row ' || number), array_agg(number ORDER BY rank) = array_agg(number ORDER BY number)) FROM issue WHERE number <= 600`

func TestAnInterruptedImportGoesOn(t *testing.T) {
	w := newWorld(t)
	for n, step := range []string{"Checking", "Adding issues", "Adding parents and links"} {
		ctx, interrupt := context.WithCancel(t.Context())
		_, err := w.try(ctx, manyRows(), importer.ImportOptions{Project: "WEB", Progress: func(at string, _, _ int) {
			if at == step {
				interrupt()
			}
		}})
		interrupt()
		require.Error(t, err, step)
		if n > 0 {
			// The numbers of the rows still to come are not free for others.
			assert.Equal(t, 600+n, do(w, issue.Create, issue.CreateInput{ProjectID: "WEB", Title: "Meanwhile"}).Number)
		}
	}
	assert.Equal(t, []string{"600 600 250 599 t t"}, w.rows(totals))

	report := w.load("WEB", manyRows())
	assert.Equal(t, []int{0, 600, 349}, []int{report.Issues, report.Skipped, report.Parents})
	assert.Equal(t, []string{"600 600 599 599 t t"}, w.rows(totals))
}

func TestTwoImportsAtOnceAddEachRowOnce(t *testing.T) {
	w := newWorld(t)
	var both errgroup.Group
	for range 2 {
		both.Go(func() error {
			_, err := w.try(t.Context(), manyRows(), importer.ImportOptions{Project: "WEB"})
			return err
		})
	}
	require.NoError(t, both.Wait())
	assert.Equal(t, []string{"600 600 599 599 t t"}, w.rows(totals))
}

func TestASecondRunUndoesNothing(t *testing.T) {
	w := newWorld(t)
	w.load("WEB", jiraFile)
	do(w, issue.Update, issue.UpdateInput{ID: "WEB-7", Patch: &issue.Patch{
		Title: graphql.OmittableOf(new("Edited")), ParentID: graphql.OmittableOf[*string](nil),
	}})
	do(w, link.Delete, link.DeleteInput{LinkID: w.rows("SELECT id::text FROM link")[0]})
	do(w, comment.Delete, store.ByRef{ID: w.rows("SELECT id::text FROM comment")[0]})
	w.purge("WEB-3")
	const state = "SELECT kind || id FROM node UNION ALL SELECT last_change::text FROM project_head ORDER BY 1"
	before, stateBefore := w.export("WEB"), w.rows(state)

	assert.Equal(t, 3, w.load("WEB", jiraFile).Skipped)
	assert.Equal(t, before, w.export("WEB"))
	assert.Equal(t, stateBefore, w.rows(state))
}

func TestAWaitingParentYieldsToLaterChanges(t *testing.T) {
	w := newWorld(t)
	const header = "Summary,Issue key,Parent key\n"
	w.load("WEB", header+"Moved,WEB-1,WEB-9\nDeleted,WEB-2,WEB-9\nLoop,WEB-3,WEB-8\nOther,WEB-4\nChild,WEB-5,WEB-4\n")
	do(w, issue.Update, issue.UpdateInput{ID: "WEB-1", Patch: &issue.Patch{ParentID: graphql.OmittableOf(new("WEB-4"))}})
	do(w, issue.Delete, store.ByRef{ID: "WEB-2"})

	assert.Equal(t, 3, w.load("WEB", header+"Late,WEB-9\nLoop,WEB-8,WEB-3\n").Overtaken)
	assert.Subset(t, w.rows(parents), []string{"WEB-1 < WEB-4", "WEB-5 < WEB-4"})
	assert.Len(t, w.rows(parents), 3, "and one half of the loop")
}

func TestLinksJoinTheProjectsOfASpace(t *testing.T) {
	w := newWorld(t)
	const header = "Summary,Issue key,Parent key,Outward issue link (Blocks),Inward issue link (Blocks)\n"
	// Both files tell of the first link, and only the earlier one of the second.
	const shop = header + "Both,SHOP-1,,OPS-1,\nOne end,SHOP-2,OPS-1,,OPS-2\n"
	const ops = header + "Both,OPS-1,,,SHOP-1\nOther end,OPS-2,,,\n"
	elsewhere := &world{T: t, db: w.db, tenant: w.tenant, space: store.NewID()}
	elsewhere.load("FAR", ops)
	assert.Equal(t, 3, w.load("WEB", shop).Waiting, "another space's issues are out of reach")

	dry, err := w.try(t.Context(), ops, importer.ImportOptions{Project: "OPS", DryRun: true})
	require.NoError(t, err)
	assert.Equal(t, []int{1, 1}, []int{dry.Links, w.load("OPS", ops).Links})
	assert.Equal(t, []string{"WEB-1 blocks OPS-1"}, w.rows(links))

	do(w, link.Delete, link.DeleteInput{LinkID: w.rows("SELECT id::text FROM link")[0]})
	assert.Equal(t, 1, w.load("WEB", shop).Waiting, "a parent is in its child's project")
	assert.Equal(t, []string{"OPS-2 blocks WEB-2"}, w.rows(links))

	// A copy waits for its own SHOP-2, and a key that two projects have had names neither.
	assert.Equal(t, 1, w.load("COPY", header+"Copy,SHOP-1,,SHOP-2,\n").Waiting)
	assert.Equal(t, 1, w.load("OPS", header+"Which,OPS-3,,SHOP-1,\n").Waiting)
}
