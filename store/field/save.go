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

// row is a value with its columns but the texts, as JSON.
type row struct {
	Value

	IssueID   store.ID          `json:"issue_id"`
	ProjectID store.ID          `json:"project_id"`
	Type      catalog.FieldType `json:"type"`
	SortKey   string            `json:"sort_key"`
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
	// texts and folded go beside rows, since JSON can take six times the bytes of a text.
	texts, folded []*string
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
	var folded *string
	switch def.Type {
	case catalog.TextField:
		r.SortKey, folded = TextKey(*v.ValueText), new(textkey.Match(*v.ValueText))
	case catalog.NumberField:
		r.SortKey = NumberKey(*v.ValueNumber)
	case catalog.DateField:
		r.SortKey = string(*v.ValueDate)
	case catalog.UserField:
		// The trigger sort_by_person sets the key, in step with any rename.
	default:
		r.SortKey = optionsKey(def, choices)
	}
	r.ValueText = nil
	w.rows, w.texts, w.folded = append(w.rows, r), append(w.texts, v.ValueText), append(w.folded, folded)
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
		const columns = "issue_id, field_id, project_id, type, value_number, value_date, value_json, sort_key"
		tx.Queue(store.SQL(`INSERT INTO custom_field_value (`+columns+`, value_text, folded_text) SELECT `+columns+`, v.text, v.folded
			FROM ROWS FROM (jsonb_array_elements(?::jsonb), unnest(?::text[]), unnest(?::text[])) AS v (rest, text, folded),
				jsonb_populate_record(NULL::custom_field_value, v.rest)`, w.rows, w.texts, w.folded))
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
