package store

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store/fault"
)

// Limits on text, in characters, and on the items of one request.
const (
	MaxName  = 255
	MaxText  = 262_144
	MaxBatch = 250
)

// Check validates the fields of an input, and keeps the first fault.
type Check struct{ Err error }

// Fail keeps err, unless it is nil or an earlier one is kept.
func (c *Check) Fail(err error) { c.Err = cmp.Or(c.Err, err) }

// Text returns s as it is, where it can be stored and has at most limit characters.
func (c *Check) Text(field, s string, limit int) string {
	switch {
	case strings.IndexByte(s, 0) >= 0:
		c.Fail(fault.Invalid(field, "The %s holds a NUL character, which cannot be stored.", noun(field)))
	case !utf8.ValidString(s):
		c.Fail(fault.Invalid(field, "The %s is not valid UTF-8.", noun(field)))
	case len(s) > limit && utf8.RuneCountInString(s) > limit:
		c.Fail(fault.Invalid(field, "The %s has %d characters; the limit is %d.", noun(field), utf8.RuneCountInString(s), limit))
	}
	return s
}

// OptionalText is Text for a value that may be absent.
func (c *Check) OptionalText(field string, s *string, limit int) *string {
	c.Text(field, Deref(s), limit)
	return s
}

// Name returns s without surrounding white space, where that leaves 1 to MaxName characters.
func (c *Check) Name(field, s string) string {
	s = strings.TrimSpace(s)
	if s == "" {
		c.Fail(fault.Invalid(field, "The %s must not be empty.", noun(field)))
	}
	return c.Text(field, s, MaxName)
}

// PatchName sets name where a new one is given.
func (c *Check) PatchName(field string, name, given *string) {
	if given != nil {
		*name = c.Name(field, *given)
	}
}

// PatchText sets or clears text where the input holds the field.
func (c *Check) PatchText(field string, text **string, given graphql.Omittable[*string], limit int) {
	if value, ok := given.ValueOK(); ok {
		*text = c.OptionalText(field, value, limit)
	}
}

// Number returns n where it is absent or finite.
func (c *Check) Number(field string, n *float64) *float64 {
	if value := Deref(n); math.IsNaN(value) || math.IsInf(value, 0) {
		c.Fail(fault.Invalid(field, "The %s must be a finite number.", noun(field)))
	}
	return n
}

// AtMost refuses a list that is longer than limit.
func (c *Check) AtMost(field string, length, limit int) {
	if length > limit {
		c.Fail(fault.New(fault.LimitExceeded, "The list of %s has %d items; the limit is %d.", noun(field), length, limit).At(field))
	}
}

func noun(field string) string { return field[strings.LastIndexByte(field, '.')+1:] }

// ByRef is the input of an operation that needs only to know its subject.
type ByRef struct{ ID string }

// NotFound refuses a reference to something that does not exist, or that the caller may not see.
func NotFound(field, noun, ref string) error {
	return fault.New(fault.NotFound, "There is no %s %.80q.", noun, ref).At(field)
}
