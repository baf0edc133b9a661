// Package connectortest holds the contract suite for trackers, and the trackers to run it against:
// a real Gitea, and fakes of GitHub and Plane.
package connectortest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/connector/rest"
	"github.com/docket/docket/connector/tracker"
)

// Loopback is the host of every tracker in this package.
const Loopback = "127.0.0.1"

// Guard lets a driver reach them.
var Guard = rest.NewGuard([]string{Loopback})

// Site is a new, empty project of a tracker.
type Site struct {
	Person
	Driver  tracker.Driver
	Account tracker.Account
	Project string
	// Absent is a well-formed name that no project has.
	Absent string
}

// Person changes the project as a user would, without the adapter.
type Person interface {
	Create(t testing.TB, title string) (itemID string)
	Retitle(t testing.TB, itemID, title string)
	Comment(t testing.TB, itemID, body string)
	Delete(t testing.TB, itemID string)
}

// Open opens the project with the connector's account.
func (s Site) Open(t testing.TB) tracker.Tracker {
	t.Helper()
	opened, err := s.Driver.Open(t.Context(), s.Account, tracker.Project{Name: s.Project})
	require.NoError(t, err)
	return opened
}

// Object is a JSON object.
type Object = map[string]any

// API calls a tracker as one user.
type API struct {
	Base   string
	header http.Header
}

// Call sends a request that must succeed, and returns its body where that is an object.
func (a API) Call(t testing.TB, method, path string, body any) Object {
	t.Helper()
	sent, err := json.Marshal(body)
	require.NoError(t, err)
	req, err := http.NewRequestWithContext(t.Context(), method, a.Base+path, bytes.NewReader(sent))
	require.NoError(t, err)
	req.Header = a.header.Clone()
	req.Header.Set("Content-Type", "application/json")
	res, err := http.DefaultClient.Do(req)
	require.NoError(t, err)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	require.NoError(t, err)
	require.Less(t, res.StatusCode, 300, "%s %s: %s", method, path, text)
	var answer Object
	_ = json.Unmarshal(text, &answer)
	return answer
}

// route is a fake's handler: it takes the request's JSON and returns a status and JSON.
type route func(w http.ResponseWriter, r *http.Request, in Object) (int, any)

func (handle route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var in Object
	_ = json.NewDecoder(r.Body).Decode(&in)
	status, out := handle(w, r, in)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(out)
}

// slice returns one page of entries, counted from 0, and whether more follow.
func slice(entries []Object, page, size int) ([]Object, bool) {
	from, to := min(page*size, len(entries)), min((page+1)*size, len(entries))
	return append([]Object{}, entries[from:to]...), to < len(entries)
}
