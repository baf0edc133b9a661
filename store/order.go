package store

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	"github.com/docket/docket/store/fault"
)

// Order is a way to sort a list for keyset paging.
type Order[T any] struct {
	// Name tells this order's cursors from those of others.
	Name       string
	Descending bool
	// DefaultSize, where set, takes the place of DefaultPageSize.
	DefaultSize int
	// Polled marks a log that clients poll. An empty page of it ends at the cursor that it was asked after.
	Polled bool
	// Segments follow each other in either direction. Most orders have one; a second holds the rows with no value.
	Segments []Segment
	Position func(T) Position
}

// Segment is a run of rows sorted by a column, with a column of ids that breaks ties.
type Segment struct {
	Key, Tie string
	parse    func([]byte) (any, bool)
}

// By returns a segment whose keys are of type K.
func By[K any](key, tie string) Segment {
	return Segment{key, tie, func(raw []byte) (any, bool) {
		var parsed *K
		if json.Unmarshal(raw, &parsed) != nil || parsed == nil {
			return nil, false
		}
		text, _ := any(*parsed).(string)
		return *parsed, !strings.Contains(text, "\x00")
	}}
}

// Position is a place in an order. It needs no row to be there.
type Position struct {
	Segment int
	Key     any
	Tie     ID
}

// Cursor returns the opaque form of an item's position.
func (o Order[T]) Cursor(item T) string {
	p := o.Position(item)
	raw, _ := json.Marshal([]any{o.Name, p.Segment, p.Key, p.Tie}) // Keys are text, numbers and times.
	return base64.RawURLEncoding.EncodeToString(raw)
}

func (o Order[T]) decode(field string, cursor *string) (*Position, error) {
	if cursor == nil {
		return nil, nil
	}
	var (
		p    Position
		name string
		key  json.RawMessage
	)
	raw, err := base64.RawURLEncoding.DecodeString(*cursor)
	ok := err == nil && json.Unmarshal(raw, &[4]any{&name, &p.Segment, &key, &p.Tie}) == nil &&
		name == o.Name && p.Segment >= 0 && p.Segment < len(o.Segments)
	if ok {
		p.Key, ok = o.Segments[p.Segment].parse(key)
	}
	if !ok {
		return nil, BadCursor(field)
	}
	return &p, nil
}

// BadCursor refuses a cursor that this list did not make.
func BadCursor(field string) error {
	return fault.Invalid(field, "The cursor in %s is not one of this list in this order.", field)
}
