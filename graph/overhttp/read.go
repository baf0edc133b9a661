package overhttp

import (
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store/budget"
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

func (b *badRequest) Unwrap() error { return b.cause }

func malformed(status int, format string, args ...any) error {
	return &badRequest{status, fault.New(fault.InvalidInput, format, args...)}
}

func tooLarge(format string, args ...any) error {
	return &badRequest{http.StatusRequestEntityTooLarge, fault.New(fault.LimitExceeded, format, args...)}
}

// read returns the request's parameters, or why it has none. The files among them are in spool.
func read(w http.ResponseWriter, r *http.Request, spool *budget.Spool) (*graphql.RawParams, error) {
	params := &graphql.RawParams{}
	start := graphql.Now()
	var err error
	switch r.Method {
	case http.MethodPost:
		err = readBody(w, r, spool, params)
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

func readBody(w http.ResponseWriter, r *http.Request, spool *budget.Spool, params *graphql.RawParams) error {
	mediaType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	switch strings.ToLower(strings.TrimSpace(mediaType)) {
	case "application/json":
		var body *io.SectionReader
		if err := readLimited(w, r, MaxBodyBytes, func() (err error) { body, err = spool.Append(r.Body); return err }); err != nil {
			return err
		}
		return DecodeSpooled(r.Context(), "The request's body", body, params)
	case "multipart/form-data":
		return readUpload(w, r, spool, params)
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
	case fault.CodeOf(err) != fault.Internal:
		return err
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
			if err := DecodeSpooled(r.Context(), "The parameter "+name, strings.NewReader(text), into); err != nil {
				return err
			}
		}
	}
	return nil
}
