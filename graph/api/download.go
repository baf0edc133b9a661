package api

import (
	"bytes"
	"log/slog"
	"mime"
	"net/http"

	"github.com/docket/docket/graph"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/attachment"
	"github.com/docket/docket/store/fault"
)

// DownloadRoute is the pattern to serve Downloads at.
const DownloadRoute = "GET " + graph.DownloadPath + "{id}"

// Downloads serves the addresses that Attachment.url answers. No browser shows or runs what it sends.
func Downloads(db *store.DB) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, err := attachment.Download(r.Context(), db, r.PathValue("id"), r.URL.Query())
		if code := fault.CodeOf(err); code == fault.Internal {
			slog.ErrorContext(r.Context(), "download failed", "error", err)
			http.Error(w, "Something went wrong in the server.", code.Status())
			return
		} else if err != nil {
			http.Error(w, err.Error(), code.Status())
			return
		}
		header := w.Header()
		header.Set("Content-Type", file.ContentType)
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.FileName}))
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
		header.Set("Cache-Control", "private, no-cache")
		http.ServeContent(w, r, "", file.CreatedAt, bytes.NewReader(file.Content))
	})
}
