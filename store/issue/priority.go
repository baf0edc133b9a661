package issue

import (
	"io"
	"slices"

	"github.com/docket/docket/store/fault"
)

// Priority says how urgent an issue is. It is stored as a number, which sorts.
type Priority int16

// The priorities, in ascending order.
const (
	NoPriority Priority = iota
	Low
	Medium
	High
	Urgent
)

var priorityNames = []string{"NONE", "LOW", "MEDIUM", "HIGH", "URGENT"}

// Name returns the priority as the schema spells it.
func (p Priority) Name() string { return priorityNames[p] }

// AppendJSON appends the priority's name as a JSON string.
func (p Priority) AppendJSON(b []byte) []byte {
	return append(append(append(b, '"'), p.Name()...), '"')
}

// MarshalGQL implements graphql.Marshaler.
func (p Priority) MarshalGQL(w io.Writer) { _, _ = w.Write(p.AppendJSON(nil)) }

// UnmarshalGQL implements graphql.Unmarshaler.
func (p *Priority) UnmarshalGQL(v any) error {
	name, _ := v.(string)
	index := slices.Index(priorityNames, name)
	if index < 0 {
		return fault.New(fault.InvalidInput, "%.40q is not a priority.", name)
	}
	*p = Priority(index)
	return nil
}
