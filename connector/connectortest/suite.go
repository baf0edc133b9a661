package connectortest

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store/fault"
)

// awkward is text that must stay text in HTML and in Markdown alike.
const awkward = "Disk is 95% full: <b>sda</b> & \"sdb\" aren't ok 🔥\nsecond line\n\n<!-- docket:00000000-0000-0000-0000-000000000001 -->"

// Suite holds an adapter to the contract of tracker.Tracker. newSite is called for each case.
func Suite(t *testing.T, newSite func(testing.TB) Site) {
	t.Helper()
	for name, test := range map[string]func(*testing.T, Site, tracker.Tracker){
		"opening says why it fails":           opening,
		"an item is found by its mark":        finding,
		"an update writes only its fields":    updating,
		"every state comes back as predicted": states,
		"comments keep order and marks":       commenting,
		"a listing spans pages":               listing,
		"a deleted item is gone":              deleting,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := newSite(t)
			test(t, site, site.Open(t))
		})
	}
}

// File creates an item through the adapter, under a new mark.
func File(t testing.TB, tr tracker.Tracker, title string, labels ...string) *tracker.Item {
	t.Helper()
	item, err := tr.Create(t.Context(), uuid.New(), tracker.Fields{tracker.Title: title, tracker.Description: "As filed"}, labels)
	require.NoError(t, err)
	return item
}

// Changed reads every page of a listing, and returns its items by id.
func Changed(t testing.TB, tr tracker.Tracker, since time.Time) map[string]*tracker.Item {
	t.Helper()
	items := map[string]*tracker.Item{}
	for next := ""; ; {
		page, err := tr.Changed(t.Context(), since, next)
		require.NoError(t, err)
		require.Empty(t, page.Unreadable)
		for _, item := range page.Items {
			items[item.ID] = item
		}
		if next = page.Next; next == "" {
			return items
		}
	}
}

func opening(t *testing.T, site Site, tr tracker.Tracker) {
	assert.Equal(t, site.Project, tr.Project().Name)
	assert.NotEmpty(t, tr.Project().ID)
	assert.Equal(t, tr.Project(), site.Open(t).Project())

	_, err := site.Driver.Open(t.Context(), site.Account, tracker.Project{Name: site.Absent})
	assert.Equal(t, fault.TrackerRefused, fault.CodeOf(err))
	require.ErrorContains(t, err, site.Absent)

	if wrong := site.Account; wrong.Token != "" {
		wrong.Token = "not-the-token"
		_, err = site.Driver.Open(t.Context(), wrong, tr.Project())
		assert.Equal(t, fault.TrackerUnauthorized, fault.CodeOf(err))
	}
}

func finding(t *testing.T, site Site, tr tracker.Tracker) {
	mark := uuid.New()
	_, err := tr.Find(t.Context(), mark, time.Time{})
	require.ErrorIs(t, err, tracker.ErrGone)

	fields := tracker.Fields{tracker.Title: `<Disk> & "full" 🔥`, tracker.Description: awkward, tracker.Priority: "HIGH"}
	made, err := tr.Create(t.Context(), mark, fields, []string{"ops, disk", "alert"})
	require.NoError(t, err)
	assert.Equal(t, mark, made.Mark)
	assert.Equal(t, awkward, made.Fields[tracker.Description])
	assert.Subset(t, made.Fields, tr.Normalize(fields))
	assert.JSONEq(t, `["alert", "ops, disk"]`, made.Fields[tracker.Labels])
	assert.Regexp(t, fmt.Sprintf(`\D%d$`, made.Number), made.Name)
	assert.Regexp(t, fmt.Sprintf(`^https?://.+\D%d/?$`, made.Number), site.Driver.Link(site.Account.Site, site.Project, made.Number, made.Name))

	other := File(t, tr, "Another", "alert")
	assert.JSONEq(t, `["alert"]`, other.Fields[tracker.Labels])
	assert.Greater(t, other.Number, made.Number)

	found, err := site.Open(t).Find(t.Context(), mark, made.UpdatedAt)
	require.NoError(t, err)
	assert.Equal(t, made.Ref, found.Ref)
	assert.Equal(t, made.Fields, found.Fields, "a read must agree with the answer to the write")
}

func updating(t *testing.T, site Site, tr tracker.Tracker) {
	item := File(t, tr, "Disk full", "alert")
	site.Retitle(t, item.ID, "Edited by a person")
	for _, description := range []string{awkward, "  spaced \r\nout\r\n", ""} {
		fields := tracker.Fields{tracker.Description: description, tracker.Priority: "URGENT"}
		updated, err := tr.Update(t.Context(), item.Ref, fields)
		require.NoError(t, err)
		assert.Subset(t, updated.Fields, tr.Normalize(fields))
		assert.Equal(t, "Edited by a person", updated.Fields[tracker.Title])
		assert.Equal(t, item.Fields[tracker.Labels], updated.Fields[tracker.Labels])
		assert.Equal(t, item.Ref, updated.Ref, "the mark survives")

		read, err := tr.Get(t.Context(), item.Ref)
		require.NoError(t, err)
		assert.Equal(t, updated.Fields, read.Fields)
		assert.False(t, read.UpdatedAt.Before(updated.UpdatedAt))
	}
}

func states(t *testing.T, _ Site, tr tracker.Tracker) {
	item := File(t, tr, "Disk full")
	for _, state := range []string{tracker.Started, tracker.Done, tracker.Todo, tracker.Backlog, tracker.Cancelled} {
		fields := tracker.Fields{tracker.State: state}
		updated, err := tr.Update(t.Context(), item.Ref, fields)
		require.NoError(t, err, state)
		assert.Equal(t, tr.Normalize(fields), updated.Fields.Only(fields))
		assert.Equal(t, updated.Fields, Changed(t, tr, time.Time{})[item.ID].Fields, "an item is listed in any state")
	}
}

func commenting(t *testing.T, site Site, tr tracker.Tracker) {
	item, mark := File(t, tr, "Disk full"), uuid.New()
	site.Comment(t, item.ID, "Looking <now>")
	require.NoError(t, tr.Comment(t.Context(), item.ID, mark, awkward))

	comments, err := tr.Comments(t.Context(), item.ID)
	require.NoError(t, err)
	require.Len(t, comments, 2)
	assert.Equal(t, []string{"Looking <now>", awkward}, []string{comments[0].Body, comments[1].Body})
	assert.NotEqual(t, mark, comments[0].Mark)
	assert.Equal(t, mark, comments[1].Mark)
	assert.NotEqual(t, comments[0].ID, comments[1].ID)

	listed := Changed(t, tr, comments[1].CreatedAt)[item.ID]
	require.NotNil(t, listed, "a comment counts as a change")
	assert.False(t, listed.UpdatedAt.Before(comments[1].CreatedAt))
	assert.Contains(t, []int{2, tracker.Uncounted}, listed.CommentCount)
}

func listing(t *testing.T, site Site, tr tracker.Tracker) {
	oldest := File(t, tr, "Filed first")
	want := map[string]string{oldest.ID: "Filed first"}
	for i := range 104 {
		title := fmt.Sprint("Item ", i)
		want[site.Create(t, title)] = title
	}
	got := map[string]string{}
	for id, item := range Changed(t, tr, oldest.UpdatedAt) {
		got[id] = item.Fields[tracker.Title]
	}
	assert.Equal(t, want, got)
	assert.Empty(t, Changed(t, tr, time.Now().Add(time.Hour)))
}

func deleting(t *testing.T, site Site, tr tracker.Tracker) {
	item := File(t, tr, "Disk full")
	site.Delete(t, item.ID)
	_, err := tr.Get(t.Context(), item.Ref)
	require.ErrorIs(t, err, tracker.ErrGone)
	_, err = tr.Update(t.Context(), item.Ref, tracker.Fields{tracker.Title: "Too late"})
	require.ErrorIs(t, err, tracker.ErrGone)
	assert.Empty(t, Changed(t, tr, time.Time{}))
}
