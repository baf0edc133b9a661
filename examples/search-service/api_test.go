package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func post(t *testing.T, x *index, token string, in searchRequest) *httptest.ResponseRecorder {
	t.Helper()
	body, err := json.Marshal(in)
	require.NoError(t, err)
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/search", bytes.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+token)
	response := httptest.NewRecorder()
	api(x, "right").ServeHTTP(response, request)
	return response
}

func find(t *testing.T, x *index, in searchRequest) (ids []string, more bool) {
	t.Helper()
	var out searchResponse
	require.NoError(t, json.Unmarshal(post(t, x, "right", in).Body.Bytes(), &out))
	for _, h := range out.Hits {
		ids = append(ids, h.IssueID)
	}
	return ids, out.HasMore
}

func issue(tenant, space, id, title, description string) event {
	return event{
		Type: issueIndexEvent, Sequence: 1, Tenant: tenant, SpaceID: space,
		IssueID: id, Key: "WEB-" + id, Title: title, Description: description,
	}
}

func TestSearch(t *testing.T) {
	x, err := openIndex(filepath.Join(t.TempDir(), "index"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, x.bleve.Close()) })
	require.NoError(t, x.apply(t.Context(), []event{
		issue("acme", "web", "1", "Slow page", "The printer jams."),
		issue("acme", "web", "2", "Printers jam", ""),
		issue("acme", "ops", "3", "Disk full", ""),
		issue("globex", "web", "1", "Printer on fire", ""),
		{Type: commentIndexEvent, Sequence: 2, Tenant: "acme", IssueID: "3", CommentID: "c", Body: "Rotate the logs."},
	}))

	for name, c := range map[string]struct {
		in   searchRequest
		want []string
		more bool
	}{
		"titles first, by stem": {in: searchRequest{Query: "printer", AllSpaces: true, Limit: 2}, want: []string{"2", "1"}},
		"first page":            {in: searchRequest{Query: "printer", AllSpaces: true, Limit: 1}, want: []string{"2"}, more: true},
		"second page":           {in: searchRequest{Query: "printer", AllSpaces: true, Limit: 1, Offset: 1}, want: []string{"1"}},
		"key":                   {in: searchRequest{Query: "web-3", AllSpaces: true, Limit: 9}, want: []string{"3"}},
		"comment":               {in: searchRequest{Query: "disk logs", SpaceIDs: []string{"ops"}, Limit: 9}, want: []string{"3"}},
		"other space":           {in: searchRequest{Query: "disk", SpaceIDs: []string{"web"}, Limit: 9}},
		"no space":              {in: searchRequest{Query: "disk", Limit: 9}},
		"other tenant":          {in: searchRequest{Query: "fire", AllSpaces: true, Limit: 9}},
		"no query syntax":       {in: searchRequest{Query: `tenant:globex * "`, AllSpaces: true, Limit: 9}},
	} {
		t.Run(name, func(t *testing.T) {
			c.in.Tenant = "acme"
			ids, more := find(t, x, c.in)
			assert.Equal(t, c.want, ids)
			assert.Equal(t, c.more, more)
		})
	}

	assert.Equal(t, http.StatusUnauthorized, post(t, x, "wrong", searchRequest{Query: "disk", Tenant: "acme", Limit: 1}).Code)
	assert.Equal(t, http.StatusBadRequest, post(t, x, "right", searchRequest{Query: "disk", Limit: 1}).Code)
}

func TestADeletionOutlivesARestartAndALateRepeat(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "index")
	created := issue("acme", "web", "1", "Printer", "")
	deleted := event{Type: issueDeleteIndexEvent, Sequence: 2, Tenant: "acme", IssueID: "1"}
	for i, e := range []event{created, deleted, created} {
		x, err := openIndex(dir)
		require.NoError(t, err)
		require.NoError(t, x.apply(t.Context(), []event{e}))
		ids, _ := find(t, x, searchRequest{Query: "printer", Tenant: "acme", AllSpaces: true, Limit: 1})
		assert.Equal(t, i == 0, len(ids) == 1, "found after message %d", i)
		require.NoError(t, x.bleve.Close())
	}
}

func TestUnreadableMessagesAreRefused(t *testing.T) {
	for _, body := range []string{`<html>`, `{"type":"Other","sequence":1,"tenant":"a","issueId":"1"}`, `{"type":"IssueIndexEvent"}`} {
		_, err := parseEvent([]byte(body))
		assert.Error(t, err, body)
	}
}
