// Package field holds the values of custom fields: one row for each issue and field.
package field

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/textkey"
)

// Value is what one issue holds in one field. Exactly the column that fits the field's type is set.
type Value struct {
	bun.BaseModel `bun:"table:custom_field_value,alias:v"`

	FieldID store.ID `json:"field_id"`
	// ValueText also holds the id of a single option or of a person.
	ValueText   *string     `json:"value_text,omitempty"`
	ValueNumber *float64    `json:"value_number,omitempty"`
	ValueDate   *store.Date `json:"value_date,omitempty"`
	ValueJSON   *[]store.ID `json:"value_json,omitempty"`
}

// Choosing returns the value of a select field that names some of its options.
func Choosing(def *catalog.CustomField, options []store.ID) *Value {
	if def.Type == catalog.SingleSelectField {
		return &Value{FieldID: def.ID, ValueText: new(options[0].String())}
	}
	return &Value{FieldID: def.ID, ValueJSON: new(slices.Compact(slices.SortedFunc(slices.Values(options), store.ID.Compare)))}
}

// Choices returns the options or the person that a value of the type names.
func (v *Value) Choices(t catalog.FieldType) []store.ID {
	switch {
	case v == nil:
		return nil
	case t == catalog.SingleSelectField || t == catalog.UserField:
		return []store.ID{store.ParseID(*v.ValueText)}
	default:
		return store.Deref(v.ValueJSON)
	}
}

// Plain returns a text, number or date value as text.
func (v *Value) Plain() string {
	switch {
	case v.ValueNumber != nil:
		return FormatNumber(*v.ValueNumber)
	case v.ValueDate != nil:
		return string(*v.ValueDate)
	default:
		return store.Deref(v.ValueText)
	}
}

// FormatNumber returns a number as people write it.
func FormatNumber(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

// Load returns all the values of each issue, those of disabled fields too, oldest field first.
func Load(ctx context.Context, tx *store.Tx, issues []store.ID) ([][]*Value, error) {
	return store.Related[Value](ctx, tx, issues, store.Select[Value]().Where("issue_id = owner.id").Order("field_id"))
}

// TextKey returns the sort key of a text. An index entry cannot hold all of a long one.
func TextKey(text string) string { return textkey.Sort(fmt.Sprintf("%.255s", text)) }

// NumberKey returns a sort key that compares bytewise as the number does.
func NumberKey(n float64) string {
	bits := math.Float64bits(math.Abs(n)) | 1<<63
	if n < 0 {
		bits = ^bits
	}
	return fmt.Sprintf("%016x", bits)
}
