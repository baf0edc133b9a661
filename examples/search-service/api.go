package main

import (
	"crypto/subtle"
	"encoding/json"
	"log/slog"
	"net/http"
)

// The bounds that docs/search-api.yaml states.
const (
	maxLimit  = 1000
	maxOffset = 10_000
)

type searchRequest struct {
	Query     string   `json:"query"`
	Tenant    string   `json:"tenant"`
	AllSpaces bool     `json:"allSpaces"`
	SpaceIDs  []string `json:"spaceIds"`
	Offset    int      `json:"offset"`
	Limit     int      `json:"limit"`
}

type searchResponse struct {
	Hits    []hit `json:"hits"`
	HasMore bool  `json:"hasMore"`
}

type hit struct {
	IssueID string `json:"issueId"`
}

func api(x *index, token string) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /search", func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+token)) != 1 {
			http.Error(w, "The bearer token is missing or wrong.", http.StatusUnauthorized)
			return
		}
		var in searchRequest
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&in)
		if err != nil || in.Query == "" || in.Tenant == "" ||
			in.Limit < 1 || in.Limit > maxLimit || in.Offset < 0 || in.Offset > maxOffset {
			http.Error(w, "Send JSON with a query, a tenant, a limit from 1 to 1000 and an offset up to 10000.", http.StatusBadRequest)
			return
		}

		ids, more, err := x.search(r.Context(), in)
		if err != nil {
			slog.Error("search failed", "error", err)
			http.Error(w, "The search failed.", http.StatusInternalServerError)
			return
		}
		out := searchResponse{Hits: make([]hit, len(ids)), HasMore: more}
		for i, id := range ids {
			out.Hits[i].IssueID = id
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(out)
	})
	return mux
}
