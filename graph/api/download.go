package api

import (
	"log/slog"
	"mime"
	"net/http"
	"strings"

	"github.com/docket/docket/graph"
	"github.com/docket/docket/graph/overhttp"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/attachment"
	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/fault"
)

// DownloadRoute is the pattern to serve Downloads at.
const DownloadRoute = "GET " + graph.DownloadPath + "{id}"

// downloadBytes is what a download holds: a chunk, and the buffer that it is copied through.
const downloadBytes = attachment.ChunkSize + 32<<10

// Downloads serves the addresses that Attachment.url returns. No browser shows or runs what it sends.
func Downloads(db *store.DB, memory *budget.Budget) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		file, err := attachment.Open(r.Context(), db, r.PathValue("id"), r.URL.Query())
		if err == nil && r.Method != http.MethodHead {
			ctx, account := memory.Open(access.WithActor(r.Context(), file.Actor))
			defer account.Close()
			err = account.Wait(ctx, min(downloadBytes, 2*file.Size))
		}
		if code := fault.CodeOf(err); code == fault.Internal {
			slog.ErrorContext(r.Context(), "download failed", "error", err)
			http.Error(w, "Something went wrong in the server.", code.Status())
			return
		} else if err != nil {
			http.Error(w, err.Error(), code.Status())
			return
		}
		// Each range costs a statement, and one header can list thousands. HTTP lets a server send the whole file instead.
		if strings.Contains(r.Header.Get("Range"), ",") {
			r.Header.Del("Range")
		}
		header := w.Header()
		header.Set("Content-Type", file.ContentType)
		header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": file.FileName}))
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Content-Security-Policy", "default-src 'none'; sandbox")
		header.Set("Cache-Control", "private, no-cache")
		header.Set("ETag", `"`+file.ID.String()+`"`) // An attachment's content never changes.
		http.ServeContent(watchedResponse{w, overhttp.Sender(memory, w)}, r, "", file.CreatedAt, file)
		// The client can tell from Content-Length that the file was cut short.
		if fault.CodeOf(file.Err()) == fault.Internal {
			slog.ErrorContext(r.Context(), "download failed", "error", file.Err())
		}
	})
}

type watchedResponse struct {
	http.ResponseWriter
	sender *budget.Sender
}

func (w watchedResponse) Write(p []byte) (int, error) {
	if err := w.sender.Send(w.ResponseWriter, p); err != nil {
		return 0, err
	}
	return len(p), nil
}
