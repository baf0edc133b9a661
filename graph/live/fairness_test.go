package live_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/storetest"
)

func TestOneCallersSlowViewsHoldUpNobodyAndEndWithIt(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	p := graphtest.On(t, storetest.Open(t, url)).NewProject("WEB")
	stranger := access.System("other")
	stranger.Subject = "admin"
	b := board{p, p.Listen()}
	other := board{p.As(stranger).NewProject("WEB"), b.url}
	key, otherKey, after := b.NewIssue("A"), other.NewIssue("A"), b.cursor()
	b.rename(key, "B")

	const views = 100
	storetest.Stall(t, storetest.Open(t, url), "stored_attachment")
	hog := b.connect(viewer("hog", b.Space))
	for n := range views {
		hog.Subscribe(fmt.Sprintf(`subscription { projectChanges(projectId: "WEB", after: %q) { issue { files%d: attachments { id } } } }`, after, n), nil)
	}
	hog.Sync()
	require.Eventually(t, func() bool { return b.DB.Load().Connections.Held > 1 }, time.Minute, time.Millisecond)

	for key, bystander := range map[*string]board{&key: b, &otherKey: other} {
		socket := bystander.follow(nil)
		bystander.rename(*key, "C")
		assert.Equal(t, "C", socket.Change().Get("issue.title").Str)
		require.NoError(t, socket.Conn.CloseNow())
	}

	// The table stays locked, so a read that went on would keep its connection.
	trips := b.DB.RoundTrips()
	require.NoError(t, hog.Conn.CloseNow())
	require.Eventually(t, func() bool { return b.DB.Load().Connections.Held == 0 }, 20*time.Second, time.Millisecond)
	assert.Less(t, b.DB.RoundTrips()-trips, int64(views))
}
