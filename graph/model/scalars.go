// Package model holds the GraphQL types that are no entity of the store: connections, custom field values and payloads.
package model

import (
	"fmt"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

// Node is a pointer to anything that Query.node can fetch.
type Node interface{}

// Space is all that Docket knows of a space.
type Space struct{ ID store.ID }

// MarshalRef writes an ID that is no UUID.
func MarshalRef(ref string) graphql.Marshaler { return graphql.MarshalString(ref) }

// UnmarshalRef reads an ID: a UUID, a key or a subject.
func UnmarshalRef(v any) (string, error) {
	ref, err := graphql.UnmarshalID(v)
	if strings.Contains(ref, "\x00") {
		return "", fault.New(fault.InvalidInput, "An id cannot hold a NUL character.")
	}
	return ref, err
}

// MarshalInt writes an Int.
func MarshalInt(n int) graphql.Marshaler { return graphql.MarshalInt(n) }

// UnmarshalInt reads an Int, which has 32 bits in GraphQL as it has in the database.
func UnmarshalInt(v any) (int, error) {
	n, err := graphql.UnmarshalInt32(v)
	return int(n), err
}

// MarshalDateTime writes an instant in UTC.
func MarshalDateTime(t time.Time) graphql.Marshaler { return graphql.MarshalTime(t.UTC()) }

// UnmarshalDateTime reads an instant with its offset.
func UnmarshalDateTime(v any) (time.Time, error) {
	t, err := time.Parse(time.RFC3339Nano, strings.ToUpper(fmt.Sprint(v)))
	if err != nil {
		return t, fault.New(fault.InvalidInput, "%.40q is not an instant such as 2027-01-31T09:30:00Z.", fmt.Sprint(v))
	}
	return t, nil
}
