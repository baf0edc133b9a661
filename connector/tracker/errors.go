package tracker

import (
	"errors"
	"math"
	"time"

	"github.com/docket/docket/store/fault"
)

// ErrGone says that an item is not in the project.
var ErrGone = errors.New("the tracker has no such item")

const retryAfterDetail = "retryAfterSeconds"

// Fail makes a fault that says whether sending the same request again can help.
func Fail(code fault.Code, format string, args ...any) *fault.Error {
	retryable := code == fault.TrackerUnavailable || code == fault.TrackerRateLimited ||
		code == fault.TrackerClaimed || code == fault.TrackerLoop
	return fault.New(code, format, args...).With("retryable", retryable)
}

// FailFor makes a fault that also says how long to wait first.
func FailFor(wait time.Duration, code fault.Code, format string, args ...any) *fault.Error {
	return Fail(code, format, args...).With(retryAfterDetail, max(1, int(math.Ceil(wait.Seconds()))))
}

// RetryAfter returns the wait that FailFor put in err, or 0.
func RetryAfter(err error) time.Duration {
	if f, ok := errors.AsType[*fault.Error](err); ok {
		seconds, _ := f.Details[retryAfterDetail].(int)
		return time.Duration(seconds) * time.Second
	}
	return 0
}

// Refused reports whether err proves that a write did not land. After any other error it may have.
func Refused(err error) bool {
	code := fault.CodeOf(err)
	return code == fault.TrackerRefused || code == fault.TrackerUnauthorized ||
		code == fault.TrackerRateLimited || errors.Is(err, ErrGone)
}

// AfterWrite keeps the refusal of a request that follows a write from passing for a refusal of the write.
func AfterWrite(item *Item, err error) (*Item, error) {
	if Refused(err) {
		return nil, Fail(fault.TrackerUnavailable, "The tracker took a write, and the request after it failed. %v", err)
	}
	return item, err
}

// UnreadableError holds an item, or its comments, that the adapter could not decode.
type UnreadableError struct {
	// ItemID is empty where not even that could be read.
	ItemID  string
	Payload []byte
	Reason  string
}

func (e *UnreadableError) Error() string {
	return "The tracker's answer cannot be decoded: " + e.Reason + "."
}

// Unwrap makes the error TRACKER_UNAVAILABLE for a caller, since a write with such an answer may have landed.
func (e *UnreadableError) Unwrap() error { return Fail(fault.TrackerUnavailable, "%s", e.Error()) }

// Add puts what a decoder answered on the page. It passes on any error but an unreadable item, which must not hold up the rest.
func (p *Page) Add(item *Item, err error) error {
	if unreadable, ok := errors.AsType[*UnreadableError](err); ok {
		p.Unreadable = append(p.Unreadable, unreadable)
		return nil
	}
	if err == nil {
		p.Items = append(p.Items, item)
	}
	return err
}
