package overhttp_test

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/graph/overhttp"
	"github.com/docket/docket/store/attachment"
	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
)

func TestUploads(t *testing.T) {
	p := graphtest.New(t).NewProject("WEB")
	p.NewIssue("A")
	const operations = `{"query": "mutation($input: CreateAttachmentInput!) { createAttachment(input: $input) { attachment { fileName url } } }",
		"variables": {"input": {"issueId": "WEB-1", "file": null}, "list": [null]}}`
	const places = `{"0": ["variables.input.file"]}`
	upload := func(places string, content []byte) answer {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		require.NoError(t, form.WriteField("operations", operations))
		require.NoError(t, form.WriteField("map", places))
		file, err := form.CreateFormFile("0", "résumé.bin")
		require.NoError(t, err)
		_, err = file.Write(content)
		require.NoError(t, err)
		require.NoError(t, form.Close())
		return call(p.Client, http.MethodPost, nil, &body, "Content-Type", form.FormDataContentType())
	}

	largest := bytes.Repeat([]byte("\x00\xff\r\n"), attachment.MaxSize/4)
	saved := upload(places, largest)
	require.Equal(t, "résumé.bin", saved.get("data.createAttachment.attachment.fileName"), saved.Body)
	routes, download := http.NewServeMux(), httptest.NewRecorder()
	routes.Handle(api.DownloadRoute, api.Downloads(p.DB, budget.New(budget.Default)))
	routes.ServeHTTP(download, httptest.NewRequest(http.MethodGet, saved.get("data.createAttachment.attachment.url"), nil))
	assert.True(t, bytes.Equal(largest, download.Body.Bytes()))

	assert.Contains(t, upload(places, make([]byte, attachment.MaxSize+1)).get("errors.0.message"), "25 MiB")
	upload(places, make([]byte, overhttp.MaxUploadBytes)).refused(t, http.StatusRequestEntityTooLarge, fault.LimitExceeded, "32 MiB")
	for _, path := range []string{"input.file", "variables.input.file.x", "variables.input.issueId.0", "variables.list.1", "variables.list.-1"} {
		upload(`{"0": ["`+path+`"]}`, nil).refused(t, http.StatusBadRequest, fault.InvalidInput, path)
	}
	upload(`{"1": ["variables.input.file"]}`, nil).refused(t, http.StatusBadRequest, fault.InvalidInput, `"1"`)
	post(p.Client, "no parts", "Content-Type", "multipart/form-data; boundary=x").refused(t, http.StatusBadRequest, fault.InvalidInput, "cannot be read")
	p.Refused(fault.InvalidInput, "createAttachment", vars{"issueId": "WEB-1", "file": "text"})
	assert.Len(t, p.Do(`{ issue(id: "WEB-1") { attachments { id } } }`).Get("issue.attachments").Array(), 1)
}
