package overhttp

import (
	"mime/multipart"
	"net/http"
	"strconv"
	"strings"

	"github.com/99designs/gqlgen/graphql"
)

// MaxUploadBytes is the size limit of a multipart request's body, with all its files.
const MaxUploadBytes = 32 << 20

// readUpload reads a request in the GraphQL multipart convention: the part operations holds the usual
// JSON, and the part map says which of its variables each file part fills.
func readUpload(w http.ResponseWriter, r *http.Request, params *graphql.RawParams) error {
	err := readLimited(w, r, MaxUploadBytes, func() error {
		return r.ParseMultipartForm(MaxUploadBytes) // all in memory, so no file is left to remove
	})
	if err != nil {
		return err
	}
	form := r.MultipartForm
	if len(form.Value["operations"]) != 1 || len(form.Value["map"]) != 1 {
		return malformed(http.StatusBadRequest, `A multipart request needs one part named "operations" and one named "map".`)
	}
	var places map[string][]string
	if err := Decode("The part operations", []byte(form.Value["operations"][0]), params); err != nil {
		return err
	}
	if err := Decode("The part map", []byte(form.Value["map"][0]), &places); err != nil {
		return err
	}
	for name, paths := range places {
		if len(form.File[name]) != 1 {
			return malformed(http.StatusBadRequest, "The map names %.80q, which needs one part with a file name.", name)
		}
		for _, path := range paths {
			if !placeFile(params, path, form.File[name][0]) {
				return malformed(http.StatusBadRequest, "The map's path %.80q does not lead to a variable, as variables.input.file would.", path)
			}
		}
	}
	return nil
}

// placeFile does the work of RawParams.AddUpload, which panics on a path that does not fit the variables.
func placeFile(params *graphql.RawParams, path string, header *multipart.FileHeader) bool {
	file, err := header.Open()
	rest, ok := strings.CutPrefix(path, "variables.")
	return err == nil && ok && place(params.Variables, rest,
		graphql.Upload{File: file, Filename: header.Filename, Size: header.Size, ContentType: header.Header.Get("Content-Type")})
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
