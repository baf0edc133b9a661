package field

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/textkey"
)

// row is a value with all its columns, as JSON.
type row struct {
	Value

	IssueID    store.ID          `json:"issue_id"`
	ProjectID  store.ID          `json:"project_id"`
	Type       catalog.FieldType `json:"type"`
	SortKey    string            `json:"sort_key"`
	FoldedText *string           `json:"folded_text,omitempty"`
}

type choice struct {
	bun.BaseModel `bun:"table:custom_field_choice"`

	IssueID, FieldID, ChoiceID, ProjectID store.ID
}

// Writes collects the values that an operation changes.
type Writes struct {
	// cleared holds issues by field.
	cleared map[store.ID][]store.ID
	rows    []*row
	choices []*choice
}

// Clear removes what an issue holds in a field.
func (w *Writes) Clear(issue, field store.ID) {
	if w.cleared == nil {
		w.cleared = map[store.ID][]store.ID{}
	}
	w.cleared[field] = append(w.cleared[field], issue)
}

// Add gives an issue a value in a field that is empty or has been cleared.
func (w *Writes) Add(issue, project store.ID, def *catalog.CustomField, v *Value) {
	r := &row{Value: *v, IssueID: issue, ProjectID: project, Type: def.Type}
	choices := v.Choices(def.Type)
	switch def.Type {
	case catalog.TextField:
		r.SortKey, r.FoldedText = TextKey(*v.ValueText), new(textkey.Match(*v.ValueText))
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

// Queue queues the writes, and forgets them. Each statement updates the projects' counts, so there are few of them.
func (w *Writes) Queue(tx *store.Tx) {
	for field, issues := range w.cleared {
		tx.Queue(store.SQL("DELETE FROM custom_field_value WHERE issue_id = ANY(?) AND (field_id = ?) IS TRUE", issues, field))
	}
	if w.rows != nil {
		const columns = "issue_id, field_id, project_id, type, value_text, value_number, value_date, value_json, sort_key, folded_text"
		tx.Queue(store.SQL("INSERT INTO custom_field_value ("+columns+") SELECT "+columns+" FROM jsonb_populate_recordset(NULL::custom_field_value, ?)", w.rows))
	}
	store.Insert(tx, w.choices...)
	*w = Writes{}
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
	return store.Batches(ctx, tx, store.Select[stored]().Where("field_id = ?", def.ID), func(values []*stored) error {
		keys := map[store.ID]string{}
		for _, v := range values {
			if key := optionsKey(def, v.Choices(def.Type)); key != v.SortKey {
				keys[v.IssueID] = key
			}
		}
		tx.Queue(store.SQL("UPDATE custom_field_value SET sort_key = ?::jsonb ->> issue_id::text WHERE issue_id = ANY(?) AND (field_id = ?) IS TRUE",
			keys, slices.Collect(maps.Keys(keys)), def.ID))
		return nil
	})
}
