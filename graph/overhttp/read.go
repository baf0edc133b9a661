package overhttp

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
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
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	switch strings.ToLower(strings.TrimSpace(mediaType)) {
	case "application/json":
		var body []byte
		if err := readLimited(w, r, MaxBodyBytes, func() (err error) { body, err = io.ReadAll(r.Body); return err }); err != nil {
			return err
		}
		return Decode("The request's body", body, params)
	case "multipart/form-data":
		return readUpload(w, r, params)
	default:
		return malformed(http.StatusUnsupportedMediaType, "Send the body with Content-Type: application/json.")
	}
}

// readLimited bounds the size of r.Body for consume. The server's ReadTimeout bounds the time.
func readLimited(w http.ResponseWriter, r *http.Request, limit int64, consume func() error) (err error) {
	if r.ContentLength <= limit {
		r.Body = http.MaxBytesReader(w, r.Body, limit)
		if err = consume(); err == nil {
			return nil
		}
	}
	switch _, over := errors.AsType[*http.MaxBytesError](err); {
	case over || r.ContentLength > limit:
		return tooLarge("The request's body passes the size limit of %d MiB.", limit>>20)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return malformed(http.StatusRequestTimeout, "The request's body did not arrive within the time limit of %s.", TransferTime)
	default:
		return malformed(http.StatusBadRequest, "The request's body cannot be read: %.200s.", err)
	}
}

func readURL(r *http.Request, params *graphql.RawParams) error {
	values := r.URL.Query()
	params.Query, params.OperationName = values.Get("query"), values.Get("operationName")
	if !utf8.ValidString(params.Query) {
		return malformed(http.StatusBadRequest, "The parameter query is not UTF-8.")
	}
	for name, into := range map[string]*map[string]any{"variables": &params.Variables, "extensions": &params.Extensions} {
		if text := values.Get(name); text != "" {
			if err := Decode("The parameter "+name, []byte(text), into); err != nil {
				return err
			}
		}
	}
	return nil
}

// Decode reads JSON from a client, within MaxValues. what names the text in the error's message.
func Decode(what string, text []byte, into any) error {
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
