package scenarios

import (
	"bytes"
	"encoding/json"
	"mime"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/attachment"
	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
)

func upload(c *graphtest.Client, issue, name string, content []byte) gjson.Result {
	return uploadAs(c, issue, name, "application/octet-stream", content)
}

func uploadAs(c *graphtest.Client, issue, name, contentType string, content []byte) gjson.Result {
	operations, err := json.Marshal(vars{
		"query":     graphtest.Mutation("createAttachment", "attachment { id fileName size url uploader { subject } }"),
		"variables": vars{"input": vars{"issueId": issue, "file": nil}},
	})
	require.NoError(c.T, err)
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	require.NoError(c.T, form.WriteField("operations", string(operations)))
	require.NoError(c.T, form.WriteField("map", `{"0": ["variables.input.file"]}`))
	file, err := form.CreatePart(textproto.MIMEHeader{"Content-Disposition": {multipart.FileContentDisposition("0", name)}, "Content-Type": {contentType}})
	require.NoError(c.T, err)
	_, err = file.Write(content)
	require.NoError(c.T, err)
	require.NoError(c.T, form.Close())

	request := httptest.NewRequest(http.MethodPost, "/graphql", &body)
	request.Header.Set("Content-Type", form.FormDataContentType())
	request.Header.Set("Authorization", c.Authorization())
	response := httptest.NewRecorder()
	c.Handler.ServeHTTP(response, request)
	return gjson.Parse(response.Body.String())
}

func (p project) download(url string) *httptest.ResponseRecorder {
	routes, response := http.NewServeMux(), httptest.NewRecorder()
	routes.Handle(api.DownloadRoute, api.Downloads(p.DB, budget.New(budget.Default)))
	routes.ServeHTTP(response, httptest.NewRequest(http.MethodGet, url, nil))
	return response
}

func TestAnAttachmentIsDownloadedByItsSignedAddress(t *testing.T) {
	p := newProject(t)
	key, name, content := p.NewIssue("A"), `ré"sumé; <b>.html`, []byte("<script>\x00\xff")
	made := upload(p.as("mo", access.Member), key, name, content).Get("data.createAttachment.attachment")
	id, url := made.Get("id").Str, made.Get("url").Str
	assert.Equal(t, []string{name, "10", "mo"}, texts(made.Get("[fileName,size,uploader.subject]")))

	got := p.download(url)
	assert.Equal(t, content, got.Body.Bytes())
	assert.Equal(t, "nosniff", got.Header().Get("X-Content-Type-Options"))
	disposition, params, err := mime.ParseMediaType(got.Header().Get("Content-Disposition"))
	require.NoError(t, err)
	assert.Equal(t, []string{"attachment", name}, []string{disposition, params["filename"]})

	stored, err := store.Read(t.Context(), p.DB, p.Actor, func(tx *store.Tx) (*attachment.Attachment, error) {
		return store.Get[attachment.Attachment](t.Context(), tx, store.ParseID(id))
	})
	require.NoError(t, err)
	for _, wrong := range []string{
		"/attachments/" + id, url + "x&tenant=other", strings.Replace(url, "expires=", "expires=9", 1), strings.Replace(url, "signature=", "signature=x", 1),
		"/attachments/" + id + "?" + stored.Ticket("acme", time.Now().Add(-time.Minute)).Encode(),
	} {
		assert.Equal(t, http.StatusNotFound, p.download(wrong).Code, wrong)
	}

	p.do("deleteIssue", vars{"id": key})
	assert.Equal(t, http.StatusNotFound, p.download(url).Code)
	p.do("restoreIssue", vars{"id": key})
	p.do("updateAttachment", vars{"id": id, "fileName": "a\r\nSet-Cookie: x"})
	assert.NotContains(t, p.download(url).Header().Get("Content-Disposition"), "\n")
	p.as("other", access.Member).Refused(fault.Forbidden, "deleteAttachment", vars{"id": id})
	p.as("mo", access.Member).Mutate("deleteAttachment", vars{"id": id}, "deletedId")
	assert.JSONEq(t, `{"attachments":[]}`, p.issue(key, "attachments { id }").Raw)
}

func TestAnAttachmentMayHave25MiB(t *testing.T) {
	p := newProject(t)
	key, content := p.NewIssue("A"), bytes.Repeat([]byte{7}, attachment.MaxSize+1)
	assert.Equal(t, "LIMIT_EXCEEDED", upload(p.Client, key, "big", content).Get("errors.0.extensions.code").Str)
	url := upload(p.Client, key, "big", content[1:]).Get("data.createAttachment.attachment.url").Str
	assert.True(t, bytes.Equal(content[1:], p.download(url).Body.Bytes()))
}

func TestAnAttachmentKeepsAWellFormedContentType(t *testing.T) {
	p := newProject(t)
	key := p.NewIssue("A")
	for declared, want := range map[string]string{"text/csv;charset=utf-16": "text/csv; charset=utf-16", "junk": "application/octet-stream"} {
		url := uploadAs(p.Client, key, "a", declared, nil).Get("data.createAttachment.attachment.url").Str
		assert.Equal(t, want, p.download(url).Header().Get("Content-Type"))
	}
}
