// Package forge adapts GitHub and Gitea, whose issue APIs are two dialects of one.
package forge

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/docket/docket/connector/rest"
	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store/fault"
)

// dialect holds what the two forges do differently.
type dialect struct {
	usualAPI func(base string) string
	// pageSize and creator name query parameters, and listing holds those that every listing of issues sends.
	pageSize, creator string
	listing           url.Values
	// labelIDs is true where a new issue takes its labels' ids, not their names.
	labelIDs bool
	// stateReasons is true where an issue can be closed as not planned.
	stateReasons bool
	// savesPiecemeal is true where an edit's text is saved even though its state is then refused.
	savesPiecemeal bool
}

// Driver is GitHub or Gitea.
type Driver struct {
	dialect
	guard *rest.Guard
}

// GitHub returns the driver for GitHub, in the cloud or self-hosted.
func GitHub(guard *rest.Guard) *Driver {
	return &Driver{guard: guard, dialect: dialect{
		usualAPI: gitHubAPI, pageSize: "per_page", creator: "creator", stateReasons: true,
		// Newest first, an issue that changes during the walk pushes the others back and hides none of them.
		listing: url.Values{"sort": {"updated"}, "direction": {"desc"}},
	}}
}

// Gitea returns the driver for Gitea.
func Gitea(guard *rest.Guard) *Driver {
	return &Driver{guard: guard, dialect: dialect{
		usualAPI: func(base string) string { return base + "/api/v1" },
		pageSize: "limit", creator: "created_by", labelIDs: true, savesPiecemeal: true,
		listing: url.Values{"type": {"issues"}},
	}}
}

func gitHubAPI(base string) string {
	if host := strings.TrimPrefix(base, "https://"); host == "github.com" || strings.HasSuffix(host, ".ghe.com") {
		return "https://api." + host
	}
	return base + "/api/v3"
}

// repositoryName has no segment of dots alone, which would lead out of the repository's path.
var repositoryName = regexp.MustCompile(`^\w[\w.-]*/\.*[\w-][\w.-]*$`)

// Open reads the repository, and who the token's user is.
func (d *Driver) Open(ctx context.Context, account tracker.Account, project tracker.Project) (tracker.Tracker, error) {
	if !repositoryName.MatchString(project.Name) {
		return nil, fault.Invalid("project", "Name the repository as owner/repository.")
	}
	base := account.APIURL
	if base == "" {
		base = d.usualAPI(account.BaseURL)
	}
	api, err := d.guard.Client(base, account.Token, http.Header{"Authorization": {"Bearer " + account.Token}})
	if err != nil {
		return nil, err
	}
	r := &repository{dialect: d.dialect, api: api, path: "repos/" + project.Name}

	var found struct {
		ID        int64     `json:"id"`
		FullName  string    `json:"full_name"`
		HasIssues bool      `json:"has_issues"`
		CreatedAt time.Time `json:"created_at"`
	}
	switch answer, err := api.Read(ctx, r.path, nil, &found); {
	case answer.Status == http.StatusNotFound, err == nil && !strings.EqualFold(found.FullName, project.Name):
		return nil, tracker.Fail(fault.TrackerRefused, "The tracker has no repository %s that the token may read.", project.Name)
	case err != nil:
		return nil, err
	case !found.HasIssues:
		return nil, tracker.Fail(fault.TrackerRefused, "The repository %s has its issues turned off.", project.Name)
	}
	// Every installation counts its ids from 1, so the id alone would match a repository on another.
	r.project = tracker.Project{Name: found.FullName, ID: fmt.Sprintf("%d@%d", found.ID, found.CreatedAt.Unix())}

	// A token may read a repository and still not its issues.
	if _, err := api.Get(ctx, r.path+"/issues", url.Values{d.pageSize: {"1"}}); err != nil {
		return nil, err
	}
	if _, err := api.Read(ctx, "user", nil, &r.self); err != nil {
		return nil, err
	}
	return r, nil
}

// Link returns the issue's page.
func (*Driver) Link(site tracker.Site, project string, number int, _ string) string {
	if site.BaseURL == "" {
		return ""
	}
	return fmt.Sprintf("%s/%s/issues/%d", site.BaseURL, project, number)
}

// Webhook checks X-Hub-Signature-256, which both forges send.
func (*Driver) Webhook(secret string, header http.Header, body []byte) (tracker.Notice, bool) {
	signature, ok := strings.CutPrefix(header.Get("X-Hub-Signature-256"), "sha256=")
	if !ok || !tracker.Signed(secret, body, signature) {
		return tracker.Notice{}, false
	}
	// GitHub's settings page suggests a form, with the JSON in one field.
	if header.Get("Content-Type") == "application/x-www-form-urlencoded" {
		form, _ := url.ParseQuery(string(body))
		body = []byte(form.Get("payload"))
	}
	var delivery struct {
		Action     string `json:"action"`
		Repository struct {
			FullName string `json:"full_name"`
		} `json:"repository"`
	}
	_ = json.Unmarshal(body, &delivery) // A signed delivery of any other shape still wakes the followers.
	return tracker.Notice{
		Project: delivery.Repository.FullName,
		Removal: header.Get("X-Github-Event") == "issues" && (delivery.Action == "deleted" || delivery.Action == "transferred"),
	}, true
}
