package main

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type vars = servertest.Vars

func admin(t *testing.T, p *servertest.Process) *servertest.Client {
	t.Helper()
	return p.As(t, servertest.Admin("acme"))
}

// serveOn runs a server on an existing database.
func serveOn(t *testing.T, url string, flags ...string) *servertest.Process {
	t.Helper()
	return servertest.Spawn(t, append([]string{"--database-url", url}, flags...)...)
}

// fill makes the project WEB with a board and issues, and returns the ids of the board's columns.
func fill(api *servertest.Client, issues int) (columns []string) {
	api.Must(`mutation ($space: ID!) {
		createProject(input: {spaceId: $space, key: "WEB", name: "Web"}) { project { id } }
	}`, vars{"space": uuid.NewString()})
	for done := 0; done < issues; {
		var batch []vars
		for ; done < issues && len(batch) < 250; done++ {
			batch = append(batch, vars{"projectId": "WEB", "title": fmt.Sprint("Issue ", done+1), "description": "Café ☕"})
		}
		api.Must(`mutation ($issues: [CreateIssueInput!]!) { createIssues(input: {issues: $issues}) { __typename } }`, vars{"issues": batch})
	}
	board := api.Must(`mutation { createBoard(input: {projectId: "WEB", name: "Board"}) { board { columns { id } } } }`, nil)
	return texts(board.Get("createBoard.board.columns").Array(), "id")
}

// allIssues returns the project's issues in rank order.
func allIssues(api *servertest.Client) (issues []gjson.Result) {
	for after := any(nil); ; {
		page := api.Must(`query ($after: String) { project(id: "WEB") { issues(first: 250, after: $after) {
			nodes { id key title description rank version status { id } } pageInfo { hasNextPage endCursor }
		} } }`, vars{"after": after}).Get("project.issues")
		issues = append(issues, page.Get("nodes").Array()...)
		if after = page.Get("pageInfo.endCursor").String(); !page.Get("pageInfo.hasNextPage").Bool() {
			return issues
		}
	}
}

func texts(items []gjson.Result, path string) (values []string) {
	for _, item := range items {
		values = append(values, item.Get(path).String())
	}
	return values
}

// session is a connection of the test's own, beside the servers'.
type session struct {
	t    *testing.T
	conn *pgx.Conn
}

func connect(t *testing.T, url string) session {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.WithoutCancel(t.Context())) })
	return session{t, conn}
}

func (s session) exec(sql string) {
	s.t.Helper()
	_, err := s.conn.Exec(s.t.Context(), sql)
	require.NoError(s.t, err)
}

func (s session) holds(condition string) (yes bool) {
	s.t.Helper()
	// Within a transaction PostgreSQL would go on showing the activity that it saw first.
	s.exec("SELECT pg_stat_clear_snapshot()")
	require.NoError(s.t, s.conn.QueryRow(s.t.Context(), "SELECT "+condition).Scan(&yes))
	return yes
}

func (s session) await(condition string) {
	s.t.Helper()
	servertest.Eventually(s.t, condition, func() bool { return s.holds(condition) })
}

// awaitBlocked returns once a server waits for a lock that this session holds, which stops it at a known point.
func (s session) awaitBlocked() {
	s.t.Helper()
	s.await("EXISTS (SELECT FROM pg_stat_activity WHERE datname = current_database() AND pg_backend_pid() = ANY (pg_blocking_pids(pid)))")
}

func requireNoErrorsLogged(t *testing.T, p *servertest.Process) {
	t.Helper()
	for line := range strings.Lines(p.Stderr()) {
		require.NotContains(t, line, "level=ERROR")
	}
}
