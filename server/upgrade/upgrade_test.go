package upgrade

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/server/backup"
	"github.com/docket/docket/server/localpg"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/storetest"
)

type vars = graphtest.Vars

func TestMain(m *testing.M) { storetest.Main(m) }

// No background job runs here, or retention would empty the trash and the logs as the fixture ages.
func TestWhatTheFirstReleaseStoredOpensWhole(t *testing.T) {
	for name, load := range map[string]func(*testing.T, backup.Database){"restored": restore, "in place": loadPlainly} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			database := backup.Database{URL: storetest.EmptyURL(t), Bin: os.Getenv("DOCKET_POSTGRES_BIN")}
			load(t, database)
			api := graphtest.On(t, storetest.Open(t, database.URL))
			// The last two write, so the order matters.
			for _, check := range []struct {
				name string
				run  func(*testing.T, *graphtest.Client)
			}{
				{"responses and cursors", sameResponses},
				{"attachments", sameAttachments},
				{"derived fields", derivedFields},
				{"the old export", exportStillImports},
				{"writes", writesGoOn},
			} {
				t.Run(check.name, func(t *testing.T) {
					ana := as(api, "ana@acme")
					ana.T = t
					check.run(t, ana)
				})
			}
		})
	}
}

func restore(t *testing.T, into backup.Database) {
	require.NoError(t, into.Restore(t.Context(), bytes.NewReader(fixture(t, "backup.dump")), false))
}

// loadPlainly leaves the database as the release itself left it, with none of what Docket's restore does.
func loadPlainly(t *testing.T, into backup.Database) {
	conn, err := pgx.Connect(t.Context(), into.URL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	var major int
	require.NoError(t, conn.QueryRow(t.Context(), "SELECT current_setting('server_version_num')::int / 10000").Scan(&major))
	programs, err := localpg.Clients(t.Context(), into.Bin, "pg_restore", major)
	require.NoError(t, err)
	said, err := exec.CommandContext(t.Context(), programs[0], "--no-owner", "--single-transaction", "--dbname", into.URL, "testdata/backup.dump").CombinedOutput()
	require.NoError(t, err, "%s", said)
}

// as returns the client of one of the story's callers, who have every grant.
func as(api *graphtest.Client, caller string) *graphtest.Client {
	subject, tenant, _ := strings.Cut(caller, "@")
	actor := access.System(tenant)
	actor.Subject, actor.Name = subject, map[string]string{"ana": "Ana Silva", "gus": "Gus Lind"}[subject]
	return api.As(actor)
}

func fixture(t *testing.T, name string) []byte {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return content
}
