package plane_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/connector/connectortest"
	"github.com/docket/docket/connector/plane"
	"github.com/docket/docket/connector/tracker"
)

func TestFakePlaneKeepsTheContract(t *testing.T) {
	connectortest.Suite(t, func(t testing.TB) connectortest.Site {
		site, _ := connectortest.Plane(t)
		return site
	})
}

func TestArchivingIsNoDeletion(t *testing.T) {
	site, fake := connectortest.Plane(t)
	tr := site.Open(t)
	item := connectortest.File(t, tr, "Disk full")
	fake.Archive(t, item.ID)
	assert.Empty(t, connectortest.Changed(t, tr, time.Time{}))
	found, err := tr.Get(t.Context(), item.Ref)
	require.NoError(t, err)
	assert.Equal(t, item.Ref, found.Ref)

	fake.ArchiveProject()
	_, err = site.Driver.Open(t.Context(), site.Account, tr.Project())
	require.ErrorContains(t, err, "archived")
}

func TestAReusedMarkAnswersWhatItMade(t *testing.T) {
	site, _ := connectortest.Plane(t)
	tr := site.Open(t)
	item := connectortest.File(t, tr, "Disk full")
	again, err := tr.Create(t.Context(), item.Mark, tracker.Fields{tracker.Title: "Again"}, nil)
	require.NoError(t, err)
	assert.Equal(t, item, again)

	mark := uuid.New()
	for range 2 {
		require.NoError(t, tr.Comment(t.Context(), item.ID, mark, "Once"))
	}
	comments, err := tr.Comments(t.Context(), item.ID)
	require.NoError(t, err)
	assert.Len(t, comments, 1)
}

func FuzzWebhook(f *testing.F) {
	const deletion = `{"event":"issue","action":"deleted","data":{"project":"p"}}`
	f.Add("secret", []byte(deletion))
	f.Add("secret", []byte(`{"data":{"project":{"id":1}}}`))
	f.Add("", []byte("\x00"))
	driver := plane.New(connectortest.Guard)
	f.Fuzz(func(t *testing.T, secret string, body []byte) {
		header := http.Header{"X-Plane-Signature": {tracker.Sign(secret, body)}}
		notice, ok := driver.Webhook(secret, header, body)
		assert.Equal(t, secret != "", ok)
		if ok && string(body) == deletion {
			assert.Equal(t, tracker.Notice{Project: "p", Removal: true}, notice)
		}
		_, ok = driver.Webhook(secret, header, append(body, ' '))
		assert.False(t, ok)
	})
}
