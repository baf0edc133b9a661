package graphiql_test

import (
	"compress/gzip"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/examples"
	"github.com/docket/docket/server/graphiql"
)

func get(t *testing.T, path string, header http.Header) *httptest.ResponseRecorder {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil)
	request.Header = header
	response := httptest.NewRecorder()
	graphiql.Handler().ServeHTTP(response, request)
	return response
}

func TestPageHoldsEveryExampleAsWritten(t *testing.T) {
	page := get(t, "/", nil)
	assert.Contains(t, page.Header().Get("Content-Security-Policy"), "default-src 'none'")

	embedded := regexp.MustCompile(`id="examples">([^<]*)</script>`).FindSubmatch(page.Body.Bytes())
	require.NotNil(t, embedded)
	var tabs []string
	require.NoError(t, json.Unmarshal(embedded[1], &tabs))
	require.Len(t, tabs, len(examples.All()))
	for i, example := range examples.All() {
		assert.Equal(t, example.Query, tabs[i])
	}
}

func TestAssetsAreTheSameWithAndWithoutGzip(t *testing.T) {
	packed := get(t, "/graphiql/editor.worker.js", http.Header{"Accept-Encoding": {"gzip, br"}})
	assert.Contains(t, packed.Header().Get("Content-Type"), "javascript")
	reader, err := gzip.NewReader(packed.Body)
	require.NoError(t, err)
	unpacked, err := io.ReadAll(reader)
	require.NoError(t, err)

	plain := get(t, "/graphiql/editor.worker.js", nil)
	assert.Empty(t, plain.Header().Get("Content-Encoding"))
	assert.Equal(t, unpacked, plain.Body.Bytes())

	again := get(t, "/graphiql/editor.worker.js",
		http.Header{"Accept-Encoding": {"gzip"}, "If-None-Match": {packed.Header().Get("ETag")}})
	assert.Equal(t, http.StatusNotModified, again.Code)
}

func TestOnlyTheBundleAndItsLicencesAreServed(t *testing.T) {
	assert.Contains(t, get(t, "/graphiql/LICENSES.txt", nil).Body.String(), "monaco-editor")
	for _, path := range []string{"/other", "/graphiql/", "/graphiql/missing.js", "/graphiql/..%2Findex.html"} {
		assert.Equal(t, http.StatusNotFound, get(t, path, nil).Code, path)
	}
}
