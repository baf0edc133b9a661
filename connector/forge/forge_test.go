package forge_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/connector/connectortest"
	"github.com/docket/docket/connector/forge"
	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

func TestRealGiteaKeepsTheContract(t *testing.T) {
	connectortest.Suite(t, func(t testing.TB) connectortest.Site {
		site, _ := connectortest.Gitea(t)
		return site
	})
}

func TestFakeGitHubKeepsTheContract(t *testing.T) {
	connectortest.Suite(t, func(t testing.TB) connectortest.Site {
		site, _ := connectortest.GitHub(t)
		return site
	})
}

func TestAMarkerThatAPersonTypedIsNotTrusted(t *testing.T) {
	site, person := connectortest.Gitea(t)
	mark := uuid.New()
	marker := fmt.Sprintf("<!-- docket:%s -->", mark)
	person.Call(t, http.MethodPost, "/issues", connectortest.Object{"title": "Look-alike", "body": marker})
	person.Comment(t, "1", marker+"Mine")
	tr := site.Open(t)

	_, err := tr.Find(t.Context(), mark, time.Time{})
	require.ErrorIs(t, err, tracker.ErrGone)
	assert.Zero(t, connectortest.Changed(t, tr, time.Time{})["1"].Mark)
	comments, err := tr.Comments(t.Context(), "1")
	require.NoError(t, err)
	assert.Zero(t, comments[0].Mark)
}

func TestGiteaLabelsAreReusedPastTheFirstPage(t *testing.T) {
	site, person := connectortest.Gitea(t)
	for i := range 52 {
		person.Call(t, http.MethodPost, "/labels", connectortest.Object{"name": fmt.Sprintf("Label %02d", i), "color": "#000000"})
	}
	item := connectortest.File(t, site.Open(t), "Labelled", "label 51")
	assert.JSONEq(t, `["Label 51"]`, item.Fields[tracker.Labels])
}

func TestOpeningRefusesARepositoryWithoutIssuesOrUnderItsOldName(t *testing.T) {
	site, person := connectortest.Gitea(t)
	project := site.Open(t).Project()
	person.Call(t, http.MethodPatch, "", connectortest.Object{"has_issues": false})
	_, err := site.Driver.Open(t.Context(), site.Account, project)
	require.ErrorContains(t, err, "issues turned off")

	person.Call(t, http.MethodPatch, "", connectortest.Object{"has_issues": true, "name": "renamed"})
	_, err = site.Driver.Open(t.Context(), site.Account, project)
	require.ErrorContains(t, err, "present name")
	site.Project = "person/RENAMED"
	assert.Equal(t, tracker.Project{Name: "person/renamed", ID: project.ID}, site.Open(t).Project())
}

func TestARepositoryNameStaysInItsPath(t *testing.T) {
	site, _ := connectortest.GitHub(t)
	for _, name := range []string{"", "acme", "acme/..", "../user", "acme/ops/issues", "acme/ops?x=1", "acme/o%2fps"} {
		_, err := site.Driver.Open(t.Context(), site.Account, tracker.Project{Name: name})
		assert.Equal(t, fault.InvalidInput, fault.CodeOf(err), name)
	}
}

func TestGitHubQuirks(t *testing.T) {
	site, github := connectortest.GitHub(t)
	tr := site.Open(t)
	moved, broken, sound := connectortest.File(t, tr, "Moved"), connectortest.File(t, tr, "Broken"), connectortest.File(t, tr, "Sound")
	github.Transfer(moved.ID)
	github.Set(broken.ID, "title", 17)

	_, err := tr.Get(t.Context(), moved.Ref)
	require.ErrorIs(t, err, tracker.ErrGone)

	page, err := tr.Changed(t.Context(), time.Time{}, "")
	require.NoError(t, err)
	assert.Equal(t, []*tracker.Item{sound}, page.Items, "neither the pull request nor the broken issue")
	require.Len(t, page.Unreadable, 1)
	assert.Equal(t, broken.ID, page.Unreadable[0].ItemID)

	_, err = tr.Find(t.Context(), broken.Mark, time.Time{})
	assert.Equal(t, fault.TrackerUnavailable, fault.CodeOf(err), "an issue that cannot be read is not absent")
}

func TestALinkHeaderLeadsNeitherToAnotherHostNorOnForEver(t *testing.T) {
	site, _ := connectortest.GitHub(t)
	elsewhere, proxy := connectortest.NewProxy(t, site), connectortest.NewProxy(t, site)
	proxy.On(func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Link", "<"+elsewhere.URL+`/comments?page=2>; rel="next"`)
		fmt.Fprint(w, "[]")
	}, "/comments")
	site.Account.BaseURL = proxy.URL
	_, err := site.Open(t).Comments(t.Context(), "1")
	require.ErrorContains(t, err, "1000 pages")
	assert.Zero(t, elsewhere.Count())
}

func FuzzWebhook(f *testing.F) {
	const deletion = `{"action":"deleted","repository":{"full_name":"acme/ops"}}`
	f.Add("secret", []byte(deletion), false)
	f.Add("secret", []byte("payload="+url.QueryEscape(deletion)), true)
	f.Add("", []byte(`{"repository":[1]}`), false)
	f.Add("s", []byte("\x00%zz"), true)
	driver := forge.GitHub(connectortest.Guard)
	f.Fuzz(func(t *testing.T, secret string, body []byte, form bool) {
		header := http.Header{"X-Hub-Signature-256": {"sha256=" + tracker.Sign(secret, body)}, "X-Github-Event": {"issues"}}
		if form {
			header.Set("Content-Type", "application/x-www-form-urlencoded")
		}
		notice, ok := driver.Webhook(secret, header, body)
		assert.Equal(t, secret != "", ok)
		if text := string(body); ok && (!form && text == deletion || form && text == "payload="+url.QueryEscape(deletion)) {
			assert.Equal(t, tracker.Notice{Project: "acme/ops", Removal: true}, notice)
		}
		notice, ok = driver.Webhook(secret, header, append(body, ' '))
		assert.False(t, ok)
		assert.Zero(t, notice)
	})
}
