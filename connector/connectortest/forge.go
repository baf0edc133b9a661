package connectortest

import (
	"fmt"
	"net/http"
	"testing"
)

// Forge is a person at a repository of GitHub or Gitea. Its paths start at the repository's.
type Forge struct{ API }

func bearer(base, token string) API {
	return API{Base: base, header: http.Header{"Authorization": {"Bearer " + token}}}
}

// Create opens an issue.
func (f Forge) Create(t testing.TB, title string) string {
	t.Helper()
	return fmt.Sprint(f.Call(t, http.MethodPost, "/issues", Object{"title": title})["number"])
}

// Retitle edits an issue.
func (f Forge) Retitle(t testing.TB, id, title string) {
	t.Helper()
	f.Call(t, http.MethodPatch, "/issues/"+id, Object{"title": title})
}

// Comment comments on an issue.
func (f Forge) Comment(t testing.TB, id, body string) {
	t.Helper()
	f.Call(t, http.MethodPost, "/issues/"+id+"/comments", Object{"body": body})
}

// Delete deletes an issue.
func (f Forge) Delete(t testing.TB, id string) {
	t.Helper()
	f.Call(t, http.MethodDelete, "/issues/"+id, nil)
}
