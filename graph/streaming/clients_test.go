package streaming_test

import (
	"bufio"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/server"
	"github.com/docket/docket/server/envtest"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/storetest"
)

func TestThePublishedClientsSubscribeResumeAndAreCutOffWhenTheirTokenExpires(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{"ws", "sse"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			database := storetest.URL(t)
			first := servertest.Start(t, func(c *server.Config) { c.DatabaseURL = database })
			client := first.As(t, servertest.Admin("acme"))
			client.Must(`mutation($space: ID!) { createProject(input: {spaceId: $space, key: "WEB", name: "Web"}) { __typename } }`,
				vars{"space": store.NewID()})

			token := strings.TrimPrefix(client.Header.Get("Authorization"), "Bearer ")
			script := envtest.NodeCommand(t, "testdata/clients.mjs", protocol, client.URL, token, servertest.Secret)
			var complaints strings.Builder
			script.Stderr = &complaints
			said, err := script.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, script.Start())

			if bufio.NewScanner(said).Scan() { // It is waiting for the restart.
				require.NoError(t, first.Close())
				second := servertest.Start(t, func(c *server.Config) { c.DatabaseURL, c.Listen = database, strings.TrimPrefix(first.Base, "http://") })
				second.As(t, servertest.Admin("acme")).Must(`mutation { createIssue(input: {projectId: "WEB", title: "six"}) { __typename } }`, nil)
			}
			require.NoError(t, script.Wait(), &complaints)
		})
	}
}
