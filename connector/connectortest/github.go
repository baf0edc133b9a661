package connectortest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/docket/docket/connector/forge"
	"github.com/docket/docket/connector/tracker"
)

// FakeGitHub is one repository, as GitHub's REST documentation describes it.
type FakeGitHub struct {
	Forge
	mu       sync.Mutex
	issues   map[string]Object
	comments map[string][]Object
	gone     map[string]int
	lastID   int
}

var gitHubUsers = map[string]Object{
	"Bearer connector-token": {"id": 1, "login": "connector"},
	"Bearer person-token":    {"id": 2, "login": "person"},
}

// GitHub starts a fake GitHub, whose repository holds one pull request.
func GitHub(t testing.TB) (Site, *FakeGitHub) {
	t.Helper()
	g := &FakeGitHub{issues: map[string]Object{}, comments: map[string][]Object{}, gone: map[string]int{}}
	const repo = "/api/v3/repos/acme/ops"
	mux := http.NewServeMux()
	for pattern, handle := range map[string]route{
		"GET /api/v3/user": func(_ http.ResponseWriter, r *http.Request, _ Object) (int, any) {
			return http.StatusOK, gitHubUser(r)
		},
		"GET " + repo: func(http.ResponseWriter, *http.Request, Object) (int, any) {
			return http.StatusOK, Object{"id": 7, "full_name": "acme/ops", "has_issues": true, "created_at": "2020-01-01T00:00:00Z"}
		},
		"GET " + repo + "/issues":               g.list,
		"POST " + repo + "/issues":              g.create,
		repo + "/issues/{n}":                    g.issue,
		"POST " + repo + "/issues/{n}/comments": g.comment,
		"GET " + repo + "/issues/{n}/comments": func(w http.ResponseWriter, r *http.Request, _ Object) (int, any) {
			return gitHubPage(w, r, g.comments[r.PathValue("n")])
		},
	} {
		mux.Handle(pattern, g.checked(handle))
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	g.Forge = Forge{bearer(server.URL+repo, "person-token")}
	g.Set(g.Create(t, "A pull request"), "pull_request", Object{"merged_at": nil})
	return Site{
		Person: g.Forge, Driver: forge.GitHub(Guard), Project: "acme/ops", Absent: "acme/absent",
		Account: tracker.Account{Site: tracker.Site{BaseURL: server.URL}, Token: "connector-token"},
	}, g
}

// Set overwrites one key of an issue's JSON with any value.
func (g *FakeGitHub) Set(id, key string, value any) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.issues[id] = changed(g.issues[id], Object{"updated_at": gitHubNow()}, Object{key: value})
}

// Transfer moves an issue to another repository.
func (g *FakeGitHub) Transfer(id string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.issues, id)
	g.gone[id] = http.StatusMovedPermanently
}

// changed returns a changed copy, so that an answer is encoded outside the lock.
func changed(object Object, changes ...Object) Object {
	object = maps.Clone(object)
	for _, change := range changes {
		maps.Copy(object, change)
	}
	return object
}

func gitHubUser(r *http.Request) Object { return gitHubUsers[r.Header.Get("Authorization")] }

func gitHubNow() string { return time.Now().UTC().Format(time.RFC3339) }

func (g *FakeGitHub) checked(handle route) route {
	return func(w http.ResponseWriter, r *http.Request, in Object) (int, any) {
		g.mu.Lock()
		defer g.mu.Unlock()
		n := r.PathValue("n")
		body, _ := in["body"].(string)
		switch {
		case gitHubUser(r) == nil:
			return http.StatusUnauthorized, Object{"message": "Bad credentials"}
		case n != "" && g.issues[n] == nil:
			w.Header().Set("Location", "/api/v3/repositories/8/issues/1")
			return cmp.Or(g.gone[n], http.StatusNotFound), Object{"message": "Not here"}
		case len([]rune(body)) > 65536:
			return http.StatusUnprocessableEntity, Object{"message": "Validation Failed", "errors": []Object{{"field": "body"}}}
		}
		return handle(w, r, in)
	}
}

func (g *FakeGitHub) list(w http.ResponseWriter, r *http.Request, _ Object) (int, any) {
	query := r.URL.Query()
	var found []Object
	for _, issue := range g.issues {
		if state := cmp.Or(query.Get("state"), "open"); (state == "all" || state == issue["state"]) &&
			fmt.Sprint(issue["updated_at"]) >= query.Get("since") &&
			(!query.Has("creator") || issue["user"].(Object)["login"] == query.Get("creator")) {
			found = append(found, issue)
		}
	}
	order := cmp.Or(query.Get("sort"), "created") + "_at"
	slices.SortFunc(found, func(a, b Object) int {
		return cmp.Or(cmp.Compare(fmt.Sprint(b[order]), fmt.Sprint(a[order])), b["number"].(int)-a["number"].(int))
	})
	return gitHubPage(w, r, found)
}

// gitHubPage links to the next page by the repository's id, as GitHub does.
func gitHubPage(w http.ResponseWriter, r *http.Request, entries []Object) (int, any) {
	query := r.URL.Query()
	size, _ := strconv.Atoi(cmp.Or(query.Get("per_page"), "30"))
	number, _ := strconv.Atoi(cmp.Or(query.Get("page"), "1"))
	page, more := slice(entries, number-1, min(size, 100))
	if more {
		query.Set("page", strconv.Itoa(number+1))
		path := strings.Replace(r.URL.Path, "repos/acme/ops", "repositories/7", 1)
		w.Header().Set("Link", fmt.Sprintf(`<http://%[1]s%[2]s?page=1>; rel="first", <http://%[1]s%[2]s?%[3]s>; rel="next"`, r.Host, path, query.Encode()))
	}
	return http.StatusOK, page
}

func (g *FakeGitHub) create(_ http.ResponseWriter, r *http.Request, in Object) (int, any) {
	labels := []Object{}
	names, _ := in["labels"].([]any)
	for i, name := range names {
		labels = append(labels, Object{"id": i + 1, "name": name})
	}
	number := len(g.issues) + len(g.gone) + 1
	issue := Object{
		"number": number, "title": in["title"], "body": in["body"], "state": "open", "state_reason": nil, "user": gitHubUser(r),
		"labels": labels, "assignees": []Object{}, "comments": 0, "created_at": gitHubNow(), "updated_at": gitHubNow(),
	}
	g.issues[strconv.Itoa(number)] = issue
	return http.StatusCreated, issue
}

func (g *FakeGitHub) issue(_ http.ResponseWriter, r *http.Request, in Object) (int, any) {
	n := r.PathValue("n")
	switch r.Method {
	case http.MethodPatch:
		g.issues[n] = changed(g.issues[n], in, Object{"updated_at": gitHubNow()})
	case http.MethodDelete: // On GitHub itself only the web page and GraphQL can.
		delete(g.issues, n)
		g.gone[n] = http.StatusGone
	}
	return http.StatusOK, g.issues[n]
}

func (g *FakeGitHub) comment(_ http.ResponseWriter, r *http.Request, in Object) (int, any) {
	n := r.PathValue("n")
	g.lastID++
	comment := Object{"id": g.lastID, "body": in["body"], "user": gitHubUser(r), "created_at": gitHubNow()}
	g.comments[n] = append(g.comments[n], comment)
	g.issues[n] = changed(g.issues[n], Object{"comments": len(g.comments[n]), "updated_at": gitHubNow()})
	return http.StatusCreated, comment
}
