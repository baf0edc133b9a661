package api_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/budget"
)

type vars = graphtest.Vars

const (
	budgetSize = 64 << 20
	// heapSlack allows for what is outside the budget, such as connections and the test's own data.
	heapSlack = 12 << 20
)

// pressed is a project on a server with the smallest budget, and clients that stall until they are resumed.
// Its tests measure the heap, so none of them is parallel.
type pressed struct {
	*graphtest.Project
	memory *budget.Budget

	running sync.WaitGroup
	stalled atomic.Int64
	resumed chan struct{}
	// resume lets the stalled clients go on, ends their streams, and waits for all of them.
	resume  func()
	streams context.Context
}

func newPressed(t *testing.T) *pressed {
	p := &pressed{memory: budget.New(budgetSize), resumed: make(chan struct{})}
	p.Project = graphtest.New(t, func(o *api.Options) { o.Memory = p.memory }).NewProject("WEB")
	streams, end := context.WithCancel(context.Background())
	p.streams, p.resume = streams, sync.OnceFunc(func() {
		close(p.resumed)
		end()
		p.running.Wait()
	})
	t.Cleanup(func() {
		p.resume()
		servertest.Eventually(t, "all memory to be given back", func() bool { return p.memory.Stat().Used == 0 })
		assert.LessOrEqual(t, p.memory.Stat().Peak, budgetSize)
	})
	return p
}

func (p *pressed) stall() {
	p.stalled.Add(1)
	<-p.resumed
}

// serve sends a request whose client takes the first few bytes of its answer and then stalls. It returns what was sent to it.
func (p *pressed) serve(handler http.Handler, r *http.Request) *slowClient {
	client := &slowClient{ResponseRecorder: httptest.NewRecorder(), stall: sync.OnceFunc(p.stall)}
	r.Header.Set("Authorization", p.Authorization())
	p.running.Go(func() { handler.ServeHTTP(client, r) })
	return client
}

type slowClient struct {
	*httptest.ResponseRecorder
	stall func()
	taken int
}

func (c *slowClient) Write(b []byte) (int, error) {
	if c.taken += len(b); c.taken > 4<<10 {
		c.stall()
		return len(b), nil
	}
	return c.ResponseRecorder.Write(b)
}

// pause is an empty reader that stalls.
type pause struct{ *pressed }

func (p pause) Read([]byte) (int, error) {
	p.stall()
	return 0, io.EOF
}

// await waits until n clients have stalled or are queued for memory, and nothing else is under way.
func (p *pressed) await(n int) {
	servertest.Eventually(p.T, "the clients to stall", func() bool { return int(p.stalled.Load())+p.memory.Stat().Waiting >= n })
}

// servesOthers requires that an ordinary caller can write, and load a board.
func (p *pressed) servesOthers() {
	actor := access.System("other")
	actor.Subject = "ana"
	other := p.As(actor).NewProject("OPS")
	other.NewIssue("Ordinary")
	assert.Contains(p.T, other.Do(`query($id: ID!) { board(id: $id) { columns { issues { nodes { title } } } } }`, vars{"id": other.Board}).Raw, "Ordinary")
}

func liveHeap() int {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
