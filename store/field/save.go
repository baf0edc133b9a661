package field

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
)

type row struct {
	Value `bun:",extend"`

	IssueID    store.ID
	ProjectID  store.ID
	Type       catalog.FieldType
	SortKey    string
	FoldedText *string
}

type choice struct {
	bun.BaseModel `bun:"table:custom_field_choice"`

	IssueID, FieldID, ChoiceID, ProjectID store.ID
}

// Writes collects the values that an operation changes.
type Writes struct {
	cleared []*choice
	rows    []*row
	choices []*choice
}

// Clear removes what an issue holds in a field.
func (w *Writes) Clear(issue, field store.ID) {
	w.cleared = append(w.cleared, &choice{IssueID: issue, FieldID: field})
}

// Add gives an issue a value in a field that is empty or has been cleared.
func (w *Writes) Add(issue, project store.ID, def *catalog.CustomField, v *Value) {
	r := &row{Value: *v, IssueID: issue, ProjectID: project, Type: def.Type}
	choices := v.Choices(def.Type)
	switch def.Type {
	case catalog.TextField:
		r.SortKey, r.FoldedText = TextKey(*v.ValueText), new(store.Fold(*v.ValueText))
	case catalog.NumberField:
		r.SortKey = NumberKey(*v.ValueNumber)
	case catalog.DateField:
		r.SortKey = string(*v.ValueDate)
	case catalog.UserField:
		// The trigger sort_by_person sets the key, in step with any rename.
	default:
		r.SortKey = optionsKey(def, choices)
	}
	w.rows = append(w.rows, r)
	for _, id := range choices {
		w.choices = append(w.choices, &choice{IssueID: issue, FieldID: def.ID, ChoiceID: id, ProjectID: project})
	}
}

// Queue queues the writes.
func (w *Writes) Queue(tx *store.Tx) {
	for _, c := range w.cleared {
		tx.Queue(store.SQL("DELETE FROM custom_field_value WHERE issue_id = ? AND field_id = ?", c.IssueID, c.FieldID))
	}
	store.Insert(tx, w.rows...)
	store.Insert(tx, w.choices...)
}

// optionsKey sorts values as the field lists its options. Past the first 200, the options of one value do not count.
func optionsKey(def *catalog.CustomField, options []store.ID) string {
	places := store.Map(options, func(id store.ID) string { return fmt.Sprintf("%03d", def.OptionIndex(id)) })
	slices.Sort(places)
	return strings.Join(places[:min(len(places), 200)], "")
}

// Resort brings the sort keys of a select field's values in line with the order of its options.
func Resort(ctx context.Context, tx *store.Tx, def *catalog.CustomField) error {
	type stored struct {
		Value   `bun:",extend"`
		IssueID store.ID
		SortKey string
	}
	values, err := store.All[stored](ctx, tx, store.Select[stored]().Where("field_id = ?", def.ID))
	keyOf := func(v *stored) string { return optionsKey(def, v.Choices(def.Type)) }
	for moved := range slices.Chunk(store.Filter(values, func(v *stored) bool { return keyOf(v) != v.SortKey }), store.MaxBatch) {
		tx.Queue(store.SQL(`UPDATE custom_field_value SET sort_key = (?2::text[])[array_position(?1::uuid[], issue_id)]
			WHERE issue_id = ANY(?1) AND (field_id = ?0) IS TRUE`, def.ID, store.Map(moved, func(v *stored) store.ID { return v.IssueID }), store.Map(moved, keyOf)))
	}
	return err
}
