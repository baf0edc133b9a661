package importer_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/exporter"
	"github.com/docket/docket/importer"
	"github.com/docket/docket/importer/issuecsv"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

// world is one space of a tenant.
type world struct {
	*testing.T
	db     *store.DB
	tenant string
	space  store.ID
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	return &world{T: t, db: storetest.DB(t), tenant: "acme", space: store.NewID()}
}

func (w *world) try(ctx context.Context, text string, opts importer.ImportOptions) (*importer.Report, error) {
	file, err := issuecsv.Open(strings.NewReader(text), issuecsv.Options{})
	if err != nil {
		return nil, err
	}
	opts.Tenant, opts.Space = w.tenant, w.space
	return importer.Import(ctx, w.db, file, opts)
}

func (w *world) load(project, text string) *importer.Report {
	w.Helper()
	report, err := w.try(w.Context(), text, importer.ImportOptions{Project: project})
	require.NoError(w, err)
	return report
}

func (w *world) export(project string) string {
	w.Helper()
	var out strings.Builder
	require.NoError(w, exporter.Export(w.Context(), w.db, w.tenant, project, &out))
	return out.String()
}

// rows returns the one text column of a statement.
func (w *world) rows(sql string) []string {
	w.Helper()
	rows, err := store.Read(w.Context(), w.db, access.System(w.tenant), func(tx *store.Tx) ([]string, error) {
		return store.Values[string](w.Context(), tx, store.SQL(sql))
	})
	require.NoError(w, err)
	return rows
}

// do runs one of the store's operations.
func do[In, Out any](w *world, op func(context.Context, *store.Tx, In) (Out, error), in In) Out {
	w.Helper()
	out, err := store.Write(w.Context(), w.db, access.System(w.tenant), func(tx *store.Tx) (Out, error) { return op(w.Context(), tx, in) })
	require.NoError(w, err)
	return out
}

const (
	parents = "SELECT c.key || ' < ' || p.key FROM issue c JOIN issue p ON p.id = c.parent_id ORDER BY 1"
	links   = `SELECT concat_ws(' ', s.key, k.outward, t.key) FROM link l JOIN link_type k ON k.id = l.type_id
		JOIN issue s ON s.id = source_id JOIN issue t ON t.id = target_id ORDER BY 1`
	titles  = "SELECT key || ' ' || title FROM issue ORDER BY rank"
	columns = `SELECT c.name || ': ' || string_agg(s.name, ', ' ORDER BY m.position) FROM board_column c
		JOIN board_column_status m ON m.column_id = c.id JOIN status s ON s.id = m.status_id GROUP BY c.name, c.position ORDER BY c.position`
)

// jiraFile has its children first, its ranks in another order, and each link at both ends.
const jiraFile = `Summary,Issue key,Issue id,Issue Type,Status,Status Category,Project name,Priority,Assignee,Assignee Id,Reporter,Created,Updated,Labels,Labels,Sprint,Custom field (Rank),Custom field (Budget),Components,Description,Outward issue link (Blocks),Inward issue link (Blocks),Outward issue link (Cloners),Comment,Parent,Votes
Pay by card,SHOP-12,112,Sub-task,Vetting,In Progress,Web shop,High,Demo Designer,acc:1,Demo Tester,22/Sep/25 9:26 AM,23/Sep/25 1:00 PM,ui,pay,Sprint 2,0|c:,12.5,Cart,"=1+1
more",SHOP-7,,OPS-1,23/Sep/25 10:00 AM;acc:1;yes; and no,107,3
Checkout,SHOP-7,107,Task,Open,To Do,Web shop,Low,,,Demo Tester,01/Sep/25 8:00 AM,02/Sep/25 8:00 AM,ui,,Sprint 2,0|a:,3.0,,,,SHOP-12,,,103,0
Launch,SHOP-3,103,Epic,Closed,Done,Web shop,Medium,,,Demo Tester,01/Aug/25 8:00 AM,01/Aug/25 8:00 AM,,,Sprint 1,0|b:,,API,,,,,,,0
`
