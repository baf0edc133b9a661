// Package plane adapts Plane's REST API, as of Plane 1.3.
package plane

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/rest"
	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store/fault"
)

// Driver is Plane, in the cloud or self-hosted.
type Driver struct {
	guard *rest.Guard
}

// New returns the driver.
func New(guard *rest.Guard) *Driver { return &Driver{guard: guard} }

// apiBase takes the API's address with or without /api/v1, since Plane's settings show it without.
func apiBase(site tracker.Site) string {
	switch {
	case site.APIURL != "":
		return strings.TrimSuffix(site.APIURL, "/api/v1") + "/api/v1"
	case site.BaseURL == "https://app.plane.so":
		return "https://api.plane.so/api/v1"
	default:
		return site.BaseURL + "/api/v1"
	}
}

// Open reads the project and its states, which only its members may.
func (d *Driver) Open(ctx context.Context, account tracker.Account, named tracker.Project) (tracker.Tracker, error) {
	id, err := uuid.Parse(named.Name)
	if err != nil {
		return nil, fault.Invalid("project", "Name a Plane project by its UUID, which is in the address of its pages.")
	}
	api, err := d.guard.Client(apiBase(account.Site), account.Token, http.Header{"X-Api-Key": {account.Token}})
	if err != nil {
		return nil, err
	}
	p := &project{api: api, id: id, path: fmt.Sprintf("workspaces/%s/projects/%s/", url.PathEscape(account.WorkspaceSlug), id)}
	p.states, p.labels = &catalog{project: p, name: "states/"}, &catalog{project: p, name: "labels/"}

	var found struct {
		Identifier string `json:"identifier"`
		ArchivedAt string `json:"archived_at"`
	}
	switch answer, err := api.Read(ctx, p.path, nil, &found); {
	case answer.Status == http.StatusNotFound, err == nil && found.Identifier == "":
		return nil, tracker.Fail(fault.TrackerRefused, "Plane has no project %s in %s that the token may read.", id, account.WorkspaceSlug)
	case err != nil:
		return nil, err
	case found.ArchivedAt != "":
		// Plane returns 404 for all the items of an archived project, which must not pass for their deletion.
		return nil, tracker.Fail(fault.TrackerRefused, "The Plane project %s is archived.", found.Identifier)
	}
	p.identifier = found.Identifier
	if _, err := p.states.find(ctx, func(entry) bool { return true }); err != nil {
		return nil, err
	}
	return p, nil
}

// Link returns the work item's page.
func (*Driver) Link(site tracker.Site, _ string, _ int, name string) string {
	if site.BaseURL == "" {
		return ""
	}
	return fmt.Sprintf("%s/%s/browse/%s/", site.BaseURL, url.PathEscape(site.WorkspaceSlug), url.PathEscape(name))
}

// Webhook checks X-Plane-Signature.
func (*Driver) Webhook(secret string, header http.Header, body []byte) (tracker.Notice, bool) {
	if !tracker.Signed(secret, body, header.Get("X-Plane-Signature")) {
		return tracker.Notice{}, false
	}
	var delivery struct {
		Event  string `json:"event"`
		Action string `json:"action"`
		Data   struct {
			Project string `json:"project"`
		} `json:"data"`
	}
	_ = json.Unmarshal(body, &delivery) // A signed delivery of any other shape still wakes the followers.
	return tracker.Notice{
		Project: delivery.Data.Project,
		Removal: delivery.Event == "issue" && strings.HasPrefix(delivery.Action, "delete"),
	}, true
}
