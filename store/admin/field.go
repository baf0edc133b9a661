package admin

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/view"
)

// UpdateCustomFieldInput holds what is to change in a custom field. Options, unless nil, is the whole list.
type UpdateCustomFieldInput struct {
	ID             string
	Name           *string
	Required       *bool
	Options        []*catalog.OptionInput
	OptionMappings []*OptionMappingInput
}

// movesOptions reports whether the input drops any of a field's options or gives it another place.
func (in UpdateCustomFieldInput) movesOptions(def *catalog.CustomField) bool {
	same := func(given *catalog.OptionInput, o *catalog.Option) bool {
		return store.ParseID(store.Deref(given.ID)) == o.ID
	}
	return in.Options != nil && !slices.EqualFunc(in.Options[:min(len(in.Options), len(def.Options))], def.Options, same)
}

// OptionMappingInput names the option that takes the place of one that a field drops.
type OptionMappingInput struct{ FromID, ToID string }

// UpdateCustomField changes a custom field. Leaving out an unmapped option that an issue holds is IN_USE. It needs ADMIN.
func UpdateCustomField(ctx context.Context, tx *store.Tx, in UpdateCustomFieldInput) (*catalog.CustomField, error) {
	def, err := catalog.EditAs(ctx, tx, catalog.CustomFields, in.ID, access.Admin, func(def *catalog.CustomField) change.Kind {
		return change.MovesCardsIf(in.movesOptions(def))
	})
	if err != nil {
		return nil, err
	}
	var check store.Check
	check.PatchName("name", &def.Name, in.Name)
	if in.Required != nil {
		def.Required = *in.Required
	}
	former := *def
	if in.Options != nil {
		def.SetOptions(&check, in.Options)
	}
	if check.AtMost("optionMappings", len(in.OptionMappings), catalog.MaxOptions); check.Err == nil {
		check.Fail(mapOptions(ctx, tx, &former, def, in.OptionMappings))
	}
	for _, option := range former.Options {
		if def.OptionIndex(option.ID) < 0 && check.Err == nil {
			check.Fail(fault.Under(unused(ctx, tx, "option", option.Name, "Name a replacement in optionMappings.", issue.WithOption(option.ID)), "options"))
		}
	}
	if check.Err == nil && in.movesOptions(&former) {
		check.Fail(field.Resort(ctx, tx, def))
	}
	if check.Err != nil {
		return nil, field.Blame(check.Err, def.ID)
	}
	return catalog.SaveCustomField(ctx, tx, def)
}

func mapOptions(ctx context.Context, tx *store.Tx, former, def *catalog.CustomField, mappings []*OptionMappingInput) error {
	mapped := map[store.ID]bool{}
	dropped := store.Filter(former.Options, func(o *catalog.Option) bool { return def.OptionIndex(o.ID) < 0 })
	for n, m := range mappings {
		fromID := store.ParseID(m.FromID)
		from, to := former.OptionIndex(fromID), def.OptionIndex(store.ParseID(m.ToID))
		var err error
		switch {
		case from < 0 || def.OptionIndex(fromID) >= 0:
			err = fault.Invalid("fromId", "%.80q is not an option that this change drops.", m.FromID)
		case to < 0:
			err = fault.Invalid("toId", "%.80q is not an option that this change keeps.", m.ToID)
		case mapped[fromID]:
			err = fault.Invalid("fromId", "The option %q is mapped twice.", former.Options[from].Name)
		default:
			mapped[fromID] = true
			view.Replace(tx, fromID, def.Options[to].ID)
			err = issue.ReplaceOption(ctx, tx, def, former.Options[from], def.Options[to], dropped)
		}
		if err != nil {
			return fault.Under(err, "optionMappings", n)
		}
	}
	return nil
}

// DeleteCustomFieldInput names a custom field, and says whether its values may go with it.
type DeleteCustomFieldInput struct {
	ID           string
	DeleteValues bool
}

// DeleteCustomField removes a custom field from its space and projects. It needs ADMIN.
func DeleteCustomField(ctx context.Context, tx *store.Tx, in DeleteCustomFieldInput) (store.ID, error) {
	def, err := catalog.Edit(ctx, tx, catalog.CustomFields, in.ID, access.Admin)
	if err != nil {
		return store.ID{}, err
	}
	if !in.DeleteValues {
		err = unused(ctx, tx, "custom field", def.Name, "Set deleteValues to delete its values too.", issue.WithValue(def.ID))
	}
	tx.LiftTimeLimits(ctx) // Any number of values go with it.
	remove(tx, def)
	return def.ID, err
}
