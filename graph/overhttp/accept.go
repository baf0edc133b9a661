package overhttp

import (
	"net/http"
	"strconv"
	"strings"
)

const (
	plainJSON   = "application/json; charset=utf-8"
	graphqlJSON = "application/graphql-response+json; charset=utf-8"
)

// Accept is what a request's Accept header says of the types that the API can send.
type Accept struct {
	// Events reports whether the client takes text/event-stream at all, and PrefersEvents whether it prefers that to JSON.
	Events, PrefersEvents bool
	// json is the more wanted of the two JSON types, and the plain one where neither is named.
	json string
}

// Accepted reads the Accept header. The highest weight wins, then a named type over a wildcard, then the first listed.
func Accepted(r *http.Request) Accept {
	accept := Accept{json: plainJSON}
	var json, events, wildcard float64
	for _, header := range r.Header["Accept"] {
		for item := range strings.SplitSeq(strings.ToLower(header), ",") {
			mediaType, params, _ := strings.Cut(item, ";")
			switch mediaType, q := strings.TrimSpace(mediaType), weight(params); {
			case mediaType == "text/event-stream":
				events, accept.PrefersEvents = q, q > json
			case mediaType == "*/*" || mediaType == "application/*":
				wildcard = max(wildcard, q)
			case mediaType == "application/json" && q > json:
				json, accept.json = q, plainJSON
			case mediaType == "application/graphql-response+json" && q > json:
				json, accept.json = q, graphqlJSON
			}
		}
	}
	accept.Events = events > 0
	accept.PrefersEvents = accept.PrefersEvents && events >= max(json, wildcard)
	return accept
}

// weight returns the q among a media type's parameters, which is 1 by default.
func weight(params string) float64 {
	for param := range strings.SplitSeq(params, ";") {
		if value, ok := strings.CutPrefix(strings.TrimSpace(param), "q="); ok {
			if q, err := strconv.ParseFloat(value, 64); err == nil {
				return q
			}
		}
	}
	return 1
}
