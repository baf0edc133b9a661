package demo_test

import (
	"bufio"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server"
	"github.com/docket/docket/server/demo"
	"github.com/docket/docket/server/envtest"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/storetest"
)

var signedIn = regexp.MustCompile(`/#token=(\S+)\n`)

// The scenario is in testdata/portal.mjs. This side kills and starts the server when it asks.
func TestPortal(t *testing.T) {
	t.Parallel()
	chromium := envtest.Chromium(t)
	if _, err := os.Stat(filepath.Join(envtest.Root(t), "examples/portal/node_modules")); err != nil {
		envtest.Missing(t, "the portal's packages", "install Node 20.19 or later, then run make test again")
	}
	database := storetest.URL(t)
	docket := servertest.Spawn(t, "--demo", "--database-url", database)
	servertest.Eventually(t, "the signed-in address", func() bool { return signedIn.MatchString(docket.Stdout()) })

	var complaints strings.Builder
	script := envtest.NodeCommand(t, "testdata/portal.mjs", chromium, signedIn.FindStringSubmatch(docket.Stdout())[1], t.TempDir())
	script.Env, script.Stderr = append(os.Environ(), "DOCKET_URL="+docket.Base), &complaints
	requests, err := script.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, script.Start())

	for lines := bufio.NewScanner(requests); lines.Scan(); {
		switch lines.Text() {
		case "stop":
			docket.Kill()
		case "start":
			servertest.Start(t, func(cfg *server.Config) { cfg.DatabaseURL = database }).As(t, demo.User()).Must(`mutation {
				updateIssue(input: {id: "WEB-9", patch: {title: "Changed while the server was away"}}) { issue { id } } }`, nil)
			docket = servertest.Spawn(t, "--demo", "--database-url", database, "--listen", strings.TrimPrefix(docket.Base, "http://"))
		}
	}
	err = script.Wait()
	require.NoError(t, err, complaints.String())
}
