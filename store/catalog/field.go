package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

// MaxOptions is the most options that a select field has.
const MaxOptions = 1000

// FieldType says what a custom field holds.
type FieldType string

// The types of custom fields.
const (
	TextField         FieldType = "TEXT"
	NumberField       FieldType = "NUMBER"
	DateField         FieldType = "DATE"
	SingleSelectField FieldType = "SINGLE_SELECT"
	MultiSelectField  FieldType = "MULTI_SELECT"
	UserField         FieldType = "USER"
)

// HasOptions reports whether the type's values are chosen from a list.
func (t FieldType) HasOptions() bool { return t == SingleSelectField || t == MultiSelectField }

// CustomField is a field that a space's projects can add to their issues.
type CustomField struct {
	bun.BaseModel `bun:"table:custom_field_definition"`
	Named
	Type     FieldType
	Required bool
	Options  []*Option
}

// Option is one choice of a select field.
type Option struct {
	ID    store.ID `json:"id"`
	Name  string   `json:"name"`
	Color *string  `json:"color,omitempty"`
}

// CustomFields are oldest first.
var CustomFields = store.NewCached[CustomField]("custom field", oldestFirst)

// OptionIndex returns the place of an option in the field's list, or -1.
func (f *CustomField) OptionIndex(id store.ID) int {
	return slices.IndexFunc(f.Options, func(o *Option) bool { return o.ID == id })
}

// OptionsOf returns those of the options that the field has, in its order.
func (f *CustomField) OptionsOf(ids []store.ID) []*Option {
	return store.Filter(f.Options, func(o *Option) bool { return slices.Contains(ids, o.ID) })
}

// OptionInput describes an option, which is new where it has no id.
type OptionInput struct {
	ID    *string
	Name  string
	Color *string
}

// SetOptions replaces the field's options in memory.
func (f *CustomField) SetOptions(check *store.Check, inputs []*OptionInput) {
	if check.AtMost("options", len(inputs), MaxOptions); check.Err != nil {
		return
	}
	if len(inputs) > 0 && !f.Type.HasOptions() {
		check.Fail(fault.Invalid("options", "A %s field has no options.", f.Type))
	}
	options := make([]*Option, len(inputs))
	// names holds, for each name so far, whether its option had it before. Two that both did may keep it: see ByName.
	names, ids := map[string]bool{}, map[store.ID]bool{}
	for i, in := range inputs {
		at := fmt.Sprintf("options.%d.", i)
		option := &Option{store.NewID(), check.Name(at+"name", in.Name), check.OptionalText(at+"color", in.Color, maxColor)}
		if in.ID != nil {
			if option.ID = store.ParseID(*in.ID); f.OptionIndex(option.ID) < 0 {
				check.Fail(store.NotFound(at+"id", "option", *in.ID))
			}
		}
		name, was := store.Fold(option.Name), f.OptionIndex(option.ID)
		keepsName := was >= 0 && store.Fold(f.Options[was].Name) == name
		if otherKeeps, taken := names[name]; taken && (!keepsName || !otherKeeps) || ids[option.ID] {
			check.Fail(fault.Invalid(at+"name", "The option %q is listed twice.", option.Name))
		}
		names[name], ids[option.ID], options[i] = keepsName, true, option
	}
	f.Options = options
}

// CreateCustomFieldInput describes a new custom field.
type CreateCustomFieldInput struct {
	SpaceID  string
	Name     string
	Type     FieldType
	Required bool
	Options  []*OptionInput

	// NewID, unless zero, is the field's id. No GraphQL input sets it.
	NewID store.ID
}

// CreateCustomField adds a field to a space, enabled in no project. It needs ADMIN.
func CreateCustomField(ctx context.Context, tx *store.Tx, in CreateCustomFieldInput) (*CustomField, error) {
	space, err := Lock(ctx, tx, in.SpaceID, access.Admin)
	if err != nil {
		return nil, err
	}
	var check store.Check
	field := &CustomField{Named: named(space, check.Name("name", in.Name)), Type: in.Type, Required: in.Required}
	field.ID = cmp.Or(in.NewID, field.ID)
	field.SetOptions(&check, in.Options)
	return save(ctx, tx, CustomFields, field, check.Err)
}

// SaveCustomField queues a field that Edit returned.
func SaveCustomField(ctx context.Context, tx *store.Tx, field *CustomField) (*CustomField, error) {
	return save(ctx, tx, CustomFields, field, nil)
}
