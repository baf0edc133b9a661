// Package graphiql serves GraphiQL from the binary, with the example operations as its tabs.
//
// The folder dist is built from web by make generate and committed, so that building the server needs no Node.
package graphiql

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io"
	"mime"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/docket/docket/graph/examples"
)

// policy keeps the page, and the token that it holds, to this origin. Monaco styles its editors inline.
const policy = "default-src 'none'; script-src 'self'; worker-src 'self'; connect-src 'self'; " +
	"style-src 'self' 'unsafe-inline'; font-src data:; img-src data:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

//go:embed index.html dist
var files embed.FS

// Handler serves the page at / and its files under /graphiql/.
func Handler() http.Handler {
	page := template.Must(template.ParseFS(files, "index.html"))
	var tabs []string
	for _, example := range examples.All() {
		tabs = append(tabs, example.Query)
	}

	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = page.Execute(w, tabs) // Fails only when the client has gone.
	})
	mux.HandleFunc("GET /graphiql/LICENSES.txt", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "dist/LICENSES.txt")
	})
	mux.HandleFunc("GET /graphiql/{name}", serveAsset)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Referrer-Policy", "no-referrer")
		w.Header().Set("Cache-Control", "no-cache")
		mux.ServeHTTP(w, r)
	})
}

// serveAsset sends a bundled file as it is stored, and unpacks it only for a client that takes no gzip.
func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	packed, err := files.ReadFile("dist/" + name + ".gz")
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(name)))
	w.Header().Add("Vary", "Accept-Encoding")

	if !strings.Contains(r.Header.Get("Accept-Encoding"), "gzip") {
		if plain, err := gzip.NewReader(bytes.NewReader(packed)); err == nil {
			_, _ = io.Copy(w, plain)
		}
		return
	}
	w.Header().Set("Content-Encoding", "gzip")
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(packed)))
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(packed))
}
