package overhttp

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store/fault"
)

const (
	// MaxBodyBytes is the size limit of a request's body.
	MaxBodyBytes = 16 << 20
	// MaxValues is the limit on JSON values in a request. A decoded value takes some fifty times
	// the two bytes that can spell it, so the size limit alone does not bound memory.
	MaxValues = 100_000
	// TransferTime is how long a client may take to send the body, and again to read the answer.
	TransferTime = 2 * time.Minute
)

// badRequest is a request that holds no GraphQL operation to run.
type badRequest struct {
	status int
	cause  *fault.Error
}

func (b *badRequest) Error() string { return b.cause.Message }

func malformed(status int, format string, args ...any) error {
	return &badRequest{status, fault.New(fault.InvalidInput, format, args...)}
}

func tooLarge(format string, args ...any) error {
	return &badRequest{http.StatusRequestEntityTooLarge, fault.New(fault.LimitExceeded, format, args...)}
}

// read answers the request's parameters, or a *badRequest.
func read(w http.ResponseWriter, r *http.Request) (*graphql.RawParams, error) {
	params := &graphql.RawParams{}
	start := graphql.Now()
	var err error
	switch r.Method {
	case http.MethodPost:
		err = readBody(w, r, params)
	case http.MethodGet:
		err = readURL(r, params)
	default:
		err = malformed(http.StatusMethodNotAllowed, "Send GraphQL by POST, or a query by GET.")
	}
	if err == nil && params.Query == "" && params.Extensions["persistedQuery"] == nil {
		err = malformed(http.StatusBadRequest, `The request has no "query".`)
	}
	params.Headers, params.ReadTime = r.Header, graphql.TraceTiming{Start: start, End: graphql.Now()}
	return params, err
}

func readBody(w http.ResponseWriter, r *http.Request, params *graphql.RawParams) error {
	if contentType := r.Header.Get("Content-Type"); contentType != "application/json" {
		if mediaType, _, _ := mime.ParseMediaType(contentType); mediaType != "application/json" {
			return malformed(http.StatusUnsupportedMediaType, "Send the body with Content-Type: application/json.")
		}
	}
	var body []byte
	err := error(&http.MaxBytesError{})
	if r.ContentLength <= MaxBodyBytes {
		// net/http lifts this deadline at the end of the body.
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(TransferTime))
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBodyBytes))
	}
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return tooLarge("The request's body passes the size limit of %d MiB.", MaxBodyBytes>>20)
	} else if err != nil {
		return malformed(http.StatusBadRequest, "The request's body did not arrive whole within the time limit of %s.", TransferTime)
	}
	return decode("The request's body", body, params)
}

func readURL(r *http.Request, params *graphql.RawParams) error {
	values := r.URL.Query()
	params.Query, params.OperationName = values.Get("query"), values.Get("operationName")
	if !utf8.ValidString(params.Query) {
		return malformed(http.StatusBadRequest, "The parameter query is not UTF-8.")
	}
	for name, into := range map[string]*map[string]any{"variables": &params.Variables, "extensions": &params.Extensions} {
		if text := values.Get(name); text != "" {
			if err := decode("The parameter "+name, []byte(text), into); err != nil {
				return err
			}
		}
	}
	return nil
}

func decode(what string, text []byte, into any) error {
	// The decoder would replace such bytes in silence, and so change the user's text.
	if !utf8.Valid(text) {
		return malformed(http.StatusBadRequest, "%s is not UTF-8.", what)
	}
	if len(text) > MaxValues && countValues(text) > MaxValues {
		return tooLarge("%s passes the limit of %d JSON values.", what, MaxValues)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err := decoder.Decode(into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return malformed(http.StatusBadRequest, "%s must be one JSON object.", what)
		}
		return malformed(http.StatusBadRequest, "%s cannot have a JSON %s as %q.", what, mismatch.Value, mismatch.Field)
	}
	if err != nil {
		return malformed(http.StatusBadRequest, "%s is not JSON: %s.", what, strings.TrimPrefix(err.Error(), "json: "))
	}
	if len(bytes.TrimSpace(text[decoder.InputOffset():])) > 0 {
		return malformed(http.StatusBadRequest, "%s must be one JSON object.", what)
	}
	return nil
}

// countValues counts the values in JSON text without decoding them, an empty list or object as two.
func countValues(text []byte) int {
	count, quoted := 1, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == '[' || c == '{'):
			count++
		}
	}
	return count
}
