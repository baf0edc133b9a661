package connectortest

import (
	"cmp"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/plane"
	"github.com/docket/docket/connector/tracker"
)

// FakePlane is one project, as the source of Plane 1.3.1 serves it. It is also the person who works there.
type FakePlane struct {
	API
	mu                              sync.Mutex
	project                         Object
	items, comments, states, labels []Object
}

// Plane starts a fake Plane.
func Plane(t testing.TB) (Site, *FakePlane) {
	t.Helper()
	id := uuid.NewString()
	p := &FakePlane{project: Object{"id": id, "identifier": "OPS", "archived_at": nil}}
	for i, group := range []string{"backlog", "unstarted", "started", "completed", "cancelled"} {
		p.states = append(p.states, Object{"id": uuid.NewString(), "name": group, "group": group, "sequence": i})
	}
	base := "/api/v1/workspaces/acme/projects/" + id + "/"
	mux := http.NewServeMux()
	for path, handle := range map[string]route{
		"": func(http.ResponseWriter, *http.Request, Object) (int, any) { return http.StatusOK, p.project },
		"states/": func(_ http.ResponseWriter, r *http.Request, _ Object) (int, any) {
			return planePage(r, p.states)
		},
		"labels/":                   p.serveLabels,
		"work-items/":               p.serveItems,
		"work-items/{id}/":          p.serveItem,
		"work-items/{id}/comments/": p.serveComments,
	} {
		mux.Handle(base+path+"{$}", p.checked(handle))
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	p.API = API{Base: server.URL + base, header: http.Header{"X-Api-Key": {"person-token"}}}
	return Site{
		Person: p, Driver: plane.New(Guard), Project: id, Absent: uuid.NewString(),
		Account: tracker.Account{Site: tracker.Site{BaseURL: server.URL, WorkspaceSlug: "acme"}, Token: "connector-token"},
	}, p
}

// Create makes a work item.
func (p *FakePlane) Create(t testing.TB, title string) string {
	t.Helper()
	return fmt.Sprint(p.Call(t, http.MethodPost, "work-items/", Object{"name": title})["id"])
}

// Retitle edits a work item.
func (p *FakePlane) Retitle(t testing.TB, id, title string) {
	t.Helper()
	p.Call(t, http.MethodPatch, "work-items/"+id+"/", Object{"name": title})
}

// Comment comments on a work item.
func (p *FakePlane) Comment(t testing.TB, id, body string) {
	t.Helper()
	p.Call(t, http.MethodPost, "work-items/"+id+"/comments/", Object{"comment_html": "<p>" + html.EscapeString(body) + "</p>"})
}

// Delete deletes a work item.
func (p *FakePlane) Delete(t testing.TB, id string) {
	t.Helper()
	p.Call(t, http.MethodDelete, "work-items/"+id+"/", nil)
}

// Archive hides a work item from everything but a look-up by its external id.
func (p *FakePlane) Archive(t testing.TB, id string) {
	t.Helper()
	p.Call(t, http.MethodPatch, "work-items/"+id+"/", Object{"archived_at": "2027-01-01"})
}

// ArchiveProject hides all the work items, while the project itself still reads.
func (p *FakePlane) ArchiveProject() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.project = changed(p.project, Object{"archived_at": planeNow()})
}

// planeNow has a fixed width, so that text order is time order.
func planeNow() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000000Z") }

func planeError(status int, message string) (int, any) { return status, Object{"error": message} }

func (p *FakePlane) checked(handle route) route {
	return func(w http.ResponseWriter, r *http.Request, in Object) (int, any) {
		p.mu.Lock()
		defer p.mu.Unlock()
		switch key := r.Header.Get("X-Api-Key"); {
		case key == "":
			return planeError(http.StatusUnauthorized, "no key")
		case key != "connector-token" && key != "person-token":
			return planeError(http.StatusForbidden, "wrong key")
		case in["description_html"] == "":
			return planeError(http.StatusBadRequest, "empty HTML")
		}
		// Plane parses HTML and writes it out again, with fewer escapes.
		if markup, ok := in["description_html"].(string); ok {
			in["description_html"] = strings.NewReplacer("&#39;", "'", "&#34;", `"`).Replace(markup)
		}
		return handle(w, r, in)
	}
}

func planePage(r *http.Request, entries []Object) (int, any) {
	size, _ := strconv.Atoi(cmp.Or(r.URL.Query().Get("per_page"), "1000"))
	var ignored, number int
	_, _ = fmt.Sscanf(r.URL.Query().Get("cursor"), "%d:%d:0", &ignored, &number)
	page, more := slice(entries, number, size)
	return http.StatusOK, Object{"results": page, "next_page_results": more, "next_cursor": fmt.Sprintf("%d:%d:0", size, number+1)}
}

func withPair(entries []Object, id, source any) int {
	return slices.IndexFunc(entries, func(e Object) bool {
		return id != nil && e["external_id"] == id && e["external_source"] == source
	})
}

func (p *FakePlane) hidden(item Object) bool {
	return item["archived_at"] != nil || p.project["archived_at"] != nil
}

func (p *FakePlane) serveLabels(_ http.ResponseWriter, r *http.Request, in Object) (int, any) {
	if r.Method == http.MethodGet {
		return planePage(r, p.labels)
	}
	if at := slices.IndexFunc(p.labels, func(l Object) bool { return l["name"] == in["name"] }); at >= 0 {
		return http.StatusConflict, Object{"id": p.labels[at]["id"]}
	}
	in["id"] = uuid.NewString()
	p.labels = append(p.labels, in)
	return http.StatusCreated, in
}

func (p *FakePlane) serveItems(_ http.ResponseWriter, r *http.Request, in Object) (int, any) {
	query := r.URL.Query()
	switch {
	case r.Method == http.MethodPost:
		if at := withPair(p.items, in["external_id"], in["external_source"]); at >= 0 {
			return http.StatusConflict, Object{"id": p.items[at]["id"]}
		}
		item := changed(Object{
			"id": uuid.NewString(), "sequence_id": len(p.items) + 1, "description_html": "<p></p>", "priority": "none",
			"state": p.states[0]["id"], "labels": []any{}, "assignees": []any{}, "created_at": planeNow(), "updated_at": planeNow(),
		}, in)
		p.items = append(p.items, item)
		return http.StatusCreated, item
	case query.Has("external_id"):
		if at := withPair(p.items, query.Get("external_id"), query.Get("external_source")); at >= 0 {
			return http.StatusOK, p.items[at]
		}
		return planeError(http.StatusNotFound, "no such item")
	}
	listed := slices.DeleteFunc(slices.Clone(p.items), p.hidden)
	order := strings.TrimPrefix(cmp.Or(query.Get("order_by"), "-created_at"), "-")
	slices.SortFunc(listed, func(a, b Object) int { return cmp.Compare(fmt.Sprint(b[order]), fmt.Sprint(a[order])) })
	return planePage(r, listed)
}

func (p *FakePlane) itemAt(r *http.Request) int {
	return slices.IndexFunc(p.items, func(item Object) bool { return item["id"] == r.PathValue("id") })
}

func (p *FakePlane) serveItem(_ http.ResponseWriter, r *http.Request, in Object) (int, any) {
	at := p.itemAt(r)
	switch {
	case at < 0, r.Method == http.MethodGet && p.hidden(p.items[at]):
		return planeError(http.StatusNotFound, "no such item")
	case r.Method == http.MethodPatch:
		p.items[at] = changed(p.items[at], in, Object{"updated_at": planeNow()})
	case r.Method == http.MethodDelete:
		p.items[at] = Object{"archived_at": planeNow()} // It keeps its number from being used again, and nothing finds it.
	}
	return http.StatusOK, p.items[at]
}

// serveComments does not ask whether the item exists, and neither does Plane.
func (p *FakePlane) serveComments(_ http.ResponseWriter, r *http.Request, in Object) (int, any) {
	if r.Method == http.MethodGet {
		return planePage(r, slices.DeleteFunc(slices.Clone(p.comments), func(c Object) bool { return c["issue"] != r.PathValue("id") }))
	}
	if at := withPair(p.comments, in["external_id"], in["external_source"]); at >= 0 {
		return http.StatusConflict, Object{"id": p.comments[at]["id"]}
	}
	comment := changed(in, Object{"id": uuid.NewString(), "issue": r.PathValue("id"), "created_at": planeNow()})
	p.comments = slices.Insert(p.comments, 0, comment)
	if at := p.itemAt(r); at >= 0 {
		p.items[at] = changed(p.items[at], Object{"updated_at": planeNow()})
	}
	return http.StatusCreated, comment
}
