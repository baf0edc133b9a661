package overhttp

import (
	"io"
	"math"
	"mime"
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store/budget"
)

const (
	// MaxUploadBytes is the size limit of a multipart request's body, with all its files.
	MaxUploadBytes = 32 << 20
	maxParts       = 1000
	// maxPartHeader bounds what is read for one part's header. Package multipart would keep 10 MB.
	maxPartHeader = 16 << 10
)

// form holds the parts of a multipart body by their names. Their content is in a spool.
type form struct{ values, files map[string][]part }

type part struct {
	content               *io.SectionReader
	fileName, contentType string
}

// readUpload reads a request in the GraphQL multipart convention: the part operations holds the usual
// JSON, and the part map says which of its variables each file part fills.
func readUpload(w http.ResponseWriter, r *http.Request, spool *budget.Spool, params *graphql.RawParams) error {
	f := form{values: map[string][]part{}, files: map[string][]part{}}
	if err := readLimited(w, r, MaxUploadBytes, func() error { return f.read(r, spool) }); err != nil {
		return err
	}
	if len(f.values["operations"]) != 1 || len(f.values["map"]) != 1 {
		return malformed(http.StatusBadRequest, `A multipart request needs one part named "operations" and one named "map".`)
	}
	var places map[string][]string
	if err := DecodeSpooled(r.Context(), "The part operations", f.values["operations"][0].content, params); err != nil {
		return err
	}
	if err := DecodeSpooled(r.Context(), "The part map", f.values["map"][0].content, &places); err != nil {
		return err
	}
	for name, paths := range places {
		if len(f.files[name]) != 1 {
			return malformed(http.StatusBadRequest, "The map names %.80q, which needs one part with a file name.", name)
		}
		for _, path := range paths {
			if !placeFile(params, path, f.files[name][0]) {
				return malformed(http.StatusBadRequest, "The map's path %.80q does not lead to a variable, as variables.input.file would.", path)
			}
		}
	}
	return nil
}

func (f form) read(r *http.Request, spool *budget.Spool) error {
	_, params, err := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if err != nil {
		return err
	}
	body := &io.LimitedReader{R: r.Body}
	parts := multipart.NewReader(body, params["boundary"])
	for range maxParts + 1 {
		body.N = maxPartHeader
		next, err := parts.NextPart()
		switch {
		case err != nil && body.N == 0:
			return tooLarge("The header of a part passes the size limit of %d KiB.", maxPartHeader>>10)
		case err == io.EOF: //nolint:errorlint // A wrapped one is a body that ends too soon.
			return nil
		case err != nil:
			return err
		}
		name, p := next.FormName(), part{fileName: next.FileName(), contentType: next.Header.Get("Content-Type")}
		if err := budget.From(r.Context()).Take(len(next.Header.Get("Content-Disposition")) + len(p.contentType)); err != nil {
			return err
		}
		body.N = math.MaxInt64
		if p.content, err = spool.Append(next); err != nil {
			return err
		}
		if p.fileName == "" {
			f.values[name] = append(f.values[name], p)
		} else {
			f.files[name] = append(f.files[name], p)
		}
	}
	return tooLarge("The request passes the limit of %d parts.", maxParts)
}

// placeFile does the work of RawParams.AddUpload, which panics on a path that does not fit the variables.
func placeFile(params *graphql.RawParams, path string, file part) bool {
	rest, ok := strings.CutPrefix(path, "variables.")
	return ok && place(params.Variables, rest, graphql.Upload{
		File: io.NewSectionReader(file.content.Outer()), Filename: file.fileName, Size: file.content.Size(), ContentType: file.contentType,
	})
}

func place(into any, path string, upload graphql.Upload) bool {
	step, rest, deeper := strings.Cut(path, ".")
	switch into := into.(type) {
	case map[string]any:
		if deeper || into == nil {
			return place(into[step], rest, upload)
		}
		into[step] = upload
		return true
	case []any:
		index, err := strconv.Atoi(step)
		if err != nil || index < 0 || index >= len(into) {
			return false
		}
		if deeper {
			return place(into[index], rest, upload)
		}
		into[index] = upload
		return true
	}
	return false
}
