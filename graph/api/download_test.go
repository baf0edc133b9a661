package api_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/server/servertest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/attachment"
	"github.com/docket/docket/store/storetest"
)

func noise(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	return content
}

// uploadOf returns a request that attaches a file to WEB-1.
func uploadOf(content ...io.Reader) *http.Request { return uploadTo("WEB-1", content...) }

func uploadTo(key string, content ...io.Reader) *http.Request {
	head := "--b\r\nContent-Disposition: form-data; name=operations\r\n\r\n" +
		`{"query": "mutation($f: Upload!) { createAttachment(input: {issueId: \"` + key + `\", file: $f}) { attachment { url } } }", "variables": {}}` +
		"\r\n--b\r\nContent-Disposition: form-data; name=map\r\n\r\n" + `{"0": ["variables.f"]}` +
		"\r\n--b\r\nContent-Disposition: form-data; name=0; filename=file.bin\r\n\r\n"
	r := httptest.NewRequest(http.MethodPost, "/graphql",
		io.MultiReader(strings.NewReader(head), io.MultiReader(content...), strings.NewReader("\r\n--b--\r\n")))
	r.Header.Set("Content-Type", "multipart/form-data; boundary=b")
	return r
}

// attach returns the address of a new attachment.
func (p *pressed) attach(content []byte) string {
	r, response := uploadOf(bytes.NewReader(content)), httptest.NewRecorder()
	r.Header.Set("Authorization", p.Authorization())
	p.Handler.ServeHTTP(response, r)
	address := gjson.Get(response.Body.String(), "data.createAttachment.attachment.url").Str
	require.NotEmpty(p.T, address, response.Body)
	return address
}

func (p *pressed) downloads() http.Handler {
	routes := http.NewServeMux()
	routes.Handle(api.DownloadRoute, api.Downloads(p.DB, p.memory))
	return routes
}

func (p *pressed) download(method, address, ranges string) *httptest.ResponseRecorder {
	r, response := httptest.NewRequest(method, address, nil), httptest.NewRecorder()
	r.Header.Set("Range", ranges)
	p.downloads().ServeHTTP(response, r)
	return response
}

func (p *pressed) sql(statement string, args ...any) int {
	n, err := store.AcrossTenants(p.T.Context(), p.DB, func(tx *store.Tx) (int, error) {
		return store.Value[int](p.T.Context(), tx, store.SQL(statement, args...))
	})
	require.NoError(p.T, err)
	return n
}

func TestAnyRangeIsReadFromChunksAndFromAFileInOneRow(t *testing.T) {
	p := newPressed(t)
	p.NewIssue("A")
	content := noise(3*attachment.ChunkSize + 7)
	whole := p.attach(nil)
	p.sql("UPDATE stored_attachment SET content = ?, size = ? RETURNING size", content, len(content)) // As the first release stored it.
	addresses := []string{whole, p.attach(content)}

	edge := rapid.Custom(func(t *rapid.T) int {
		return max(rapid.IntRange(0, 3).Draw(t, "chunk")*attachment.ChunkSize+rapid.IntRange(-2, 6).Draw(t, "offset"), 0)
	})
	rapid.Check(t, func(t *rapid.T) {
		a, b := edge.Draw(t, "a"), edge.Draw(t, "b")
		got := p.download(http.MethodGet, rapid.SampledFrom(addresses).Draw(t, "file"), fmt.Sprintf("bytes=%d-%d", min(a, b), max(a, b)))
		require.Equal(t, http.StatusPartialContent, got.Code)
		require.True(t, bytes.Equal(content[min(a, b):max(a, b)+1], got.Body.Bytes()))
	})
	for _, address := range addresses {
		assert.True(t, bytes.Equal(content, p.download(http.MethodGet, address, "bytes=0-0,5-5").Body.Bytes()))
		assert.Equal(t, http.StatusRequestedRangeNotSatisfiable, p.download(http.MethodGet, address, "bytes=9999999-").Code)
	}

	assert.Equal(t, 3, p.sql("SELECT count(*) FROM attachment_chunk"))
	p.Mutate("deleteIssue", vars{"id": "WEB-1"}, "__typename")
	p.Mutate("purgeIssue", vars{"id": "WEB-1"}, "__typename")
	assert.Zero(t, p.sql("SELECT count(*) FROM attachment_chunk"))
}

func TestHeadReadsNoContentAndAStalledDownloadHoldsOneChunk(t *testing.T) {
	p := newPressed(t)
	p.NewIssue("A")
	const size, clients = 4 << 20, 60
	address := p.attach(noise(size))

	statements := p.DB.Statements()
	assert.Equal(t, fmt.Sprint(size), p.download(http.MethodHead, address, "").Header().Get("Content-Length"))
	assert.EqualValues(t, 3, p.DB.Statements()-statements, "the ticket's look-up, in a transaction")

	before := liveHeap()
	for range clients {
		p.serve(p.downloads(), httptest.NewRequestWithContext(p.streams, http.MethodGet, address, nil))
	}
	p.await(clients)
	assert.Zero(t, p.DB.Stat().AcquiredConns())
	assert.Less(t, p.memory.Stat().Used, clients*2*attachment.ChunkSize)
	assert.Less(t, liveHeap()-before, p.memory.Stat().Used+heapSlack)
}

func TestAStalledUploadHoldsNoMemoryConnectionOrLock(t *testing.T) {
	p := newPressed(t)
	p.NewIssue("A")
	const clients = 10
	content := noise(3 << 20)
	before := liveHeap()
	for range clients {
		p.serve(p.Handler, uploadOf(bytes.NewReader(content), pause{p}))
	}
	p.await(clients)
	assert.Less(t, liveHeap()-before, heapSlack)
	assert.Zero(t, p.DB.Stat().AcquiredConns())
	p.NewIssue("B")

	p.resume()
	assert.Equal(t, clients*len(content), p.sql(`SELECT (SELECT sum(length(content)) FROM stored_attachment) + sum(length(content)) FROM attachment_chunk`))
	assert.Equal(t, attachment.ChunkSize, p.sql("SELECT max(length(content)) FROM attachment_chunk"))
}

func TestAnUploadThatWaitsForALockHoldsUpNoOtherProject(t *testing.T) {
	p := newPressed(t)
	p.NewIssue("A")
	locked := p.NewProject("OPS")
	locked.NewIssue("B")
	release := storetest.Hold(t, p.DB, p.Actor, func(ctx context.Context, tx *store.Tx) error {
		return tx.LockProjects(ctx, store.ParseID(locked.ID))
	})
	defer release()
	content := noise(2 * attachment.ChunkSize)
	waiting := p.serve(p.Handler, uploadTo("OPS-1", bytes.NewReader(content)))
	servertest.Eventually(t, "the upload to queue", func() bool { return p.DB.Load().QueuedForLocks == 1 })

	p.attach(content)
	release()
	p.resume()
	address := gjson.Get(waiting.Body.String(), "data.createAttachment.attachment.url").Str
	require.NotEmpty(t, address, waiting.Body)
	assert.Equal(t, content, p.download(http.MethodGet, address, "").Body.Bytes())
}
