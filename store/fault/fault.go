// Package fault holds the errors that are meant for a client to read.
// Any other error is answered as INTERNAL, with nothing of its cause.
package fault

import (
	"errors"
	"fmt"
	"net/http"
)

// Code says what kind of thing went wrong.
type Code string

// The codes that a client can meet.
const (
	Unauthenticated     Code = "UNAUTHENTICATED"
	Forbidden           Code = "FORBIDDEN"
	NotFound            Code = "NOT_FOUND"
	AlreadyExists       Code = "ALREADY_EXISTS"
	AlreadyApplied      Code = "ALREADY_APPLIED"
	InUse               Code = "IN_USE"
	VersionConflict     Code = "VERSION_CONFLICT"
	ParentDeleted       Code = "PARENT_DELETED"
	ProjectArchived     Code = "PROJECT_ARCHIVED"
	TrackerUnbound      Code = "TRACKER_UNBOUND"
	TrackerDisabled     Code = "TRACKER_DISABLED"
	TrackerClaimed      Code = "TRACKER_CLAIMED"
	TrackerNotFiled     Code = "TRACKER_NOT_FILED"
	CursorExpired       Code = "CURSOR_EXPIRED"
	InvalidInput        Code = "INVALID_INPUT"
	NoTransitionPath    Code = "NO_TRANSITION_PATH"
	HierarchyViolation  Code = "HIERARCHY_VIOLATION"
	LimitExceeded       Code = "LIMIT_EXCEEDED"
	RateLimited         Code = "RATE_LIMITED"
	TrackerLoop         Code = "TRACKER_LOOP"
	TrackerRateLimited  Code = "TRACKER_RATE_LIMITED"
	Internal            Code = "INTERNAL"
	TrackerUnavailable  Code = "TRACKER_UNAVAILABLE"
	TrackerUnauthorized Code = "TRACKER_UNAUTHORIZED"
	TrackerRefused      Code = "TRACKER_REFUSED"
	Unavailable         Code = "UNAVAILABLE"

	// PersistedQueryNotFound asks the client to send the document beside its hash.
	PersistedQueryNotFound Code = "PERSISTED_QUERY_NOT_FOUND"
)

// Status is the HTTP status of the same meaning.
func (c Code) Status() int {
	switch c {
	case Unauthenticated:
		return http.StatusUnauthorized
	case Forbidden:
		return http.StatusForbidden
	case NotFound, PersistedQueryNotFound:
		return http.StatusNotFound
	case AlreadyExists, AlreadyApplied, InUse, VersionConflict, ParentDeleted, ProjectArchived,
		TrackerUnbound, TrackerDisabled, TrackerClaimed, TrackerNotFiled:
		return http.StatusConflict
	case CursorExpired:
		return http.StatusGone
	case InvalidInput, NoTransitionPath, HierarchyViolation, LimitExceeded:
		return http.StatusUnprocessableEntity
	case RateLimited, TrackerLoop, TrackerRateLimited:
		return http.StatusTooManyRequests
	case TrackerUnavailable, TrackerUnauthorized, TrackerRefused:
		return http.StatusBadGateway
	case Unavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}

// Error is a refusal with a message that a person can act on.
type Error struct {
	Code    Code
	Message string
	// Field is the path of the input at fault, such as issues.3.title.
	Field string
	// Details become further extensions of the GraphQL error.
	Details map[string]any
	// Cause is for the log alone.
	Cause error
}

// New makes an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid refuses the value of one input.
func Invalid(field, format string, args ...any) *Error {
	return New(InvalidInput, format, args...).At(field)
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// At returns a copy whose field lies under the given one.
func (e *Error) At(field string) *Error {
	at := *e
	if field != "" && e.Field != "" {
		field += "."
	}
	at.Field = field + e.Field
	return &at
}

// With returns a copy with one more detail.
func (e *Error) With(key string, value any) *Error {
	with := *e
	with.Details = map[string]any{key: value}
	for k, v := range e.Details {
		with.Details[k] = v
	}
	return &with
}

// Under puts the field that err blames under a path, such as Under(err, "issues", 3).
// An error that is no fault passes through, and so does nil.
func Under(err error, path ...any) error {
	f, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	for i := len(path) - 1; i >= 0; i-- {
		f = f.At(fmt.Sprint(path[i]))
	}
	return f
}

// CodeOf returns err's code: Internal for an error that is no fault, and "" for nil.
func CodeOf(err error) Code {
	if f, ok := errors.AsType[*Error](err); ok {
		return f.Code
	}
	if err == nil {
		return ""
	}
	return Internal
}
