package importer

import (
	"context"
	"fmt"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/project"
)

// maxStrayOptions is how many options a select field may gain from values that do not look like options.
const maxStrayOptions = 50

// target is the custom field that takes one of the file's.
type target struct {
	*catalog.CustomField
	options named[store.ID]
}

func (j *job) prepareFields(ctx context.Context, tx *store.Tx) error {
	for _, name := range j.needs.fields.names {
		f, err := j.prepareField(ctx, tx, name, j.needs.fields.at(name))
		if err != nil {
			return fmt.Errorf("the field %q: %w", name, err)
		}
		in := project.SetCustomFieldEnabledInput{ProjectID: j.projectID.String(), FieldID: f.ID.String(), Enabled: true}
		if _, err := project.SetCustomFieldEnabled(ctx, tx, in); err != nil {
			return err
		}
		found := j.found.fields.at(name)
		found.CustomField = f
		for _, option := range f.Options {
			*found.options.at(option.Name) = option.ID
		}
	}
	return nil
}

// prepareField takes the space's field of that name where it can hold the values, and otherwise one beside it: "Team (2)".
func (j *job) prepareField(ctx context.Context, tx *store.Tx, name string, need *fieldNeed) (*catalog.CustomField, error) {
	fields, err := catalog.CustomFields.Of(ctx, tx, j.Space)
	if err != nil {
		return nil, err
	}
	free := name
	for n := 2; catalog.ByName(fields, free) != nil; n++ {
		f := *catalog.ByName(fields, free)
		switch options, fits := need.fit(&f); {
		case fits && len(options) == len(f.Options):
			return &f, nil
		case fits:
			var check store.Check
			if f.SetOptions(&check, options); check.Err != nil {
				return nil, check.Err
			}
			return catalog.SaveCustomField(ctx, tx, &f)
		}
		free = suffixed(name, fmt.Sprintf(" (%d)", n))
	}

	in := catalog.CreateCustomFieldInput{SpaceID: j.Space.String(), Name: free, Type: catalog.FieldType(need.kind)}
	var fits bool
	if in.Options, fits = need.fit(&catalog.CustomField{Type: in.Type}); !fits {
		in.Type, in.Options = catalog.TextField, nil
	}
	j.report.created("fields", fmt.Sprintf("%s (%s)", in.Name, in.Type))
	return catalog.CreateCustomField(ctx, tx, in)
}

// fit reports whether a field can hold the values, and returns the options that it then needs, its own first.
// The kinds may differ, because one file of a project's export can suggest another kind than the next.
func (need *fieldNeed) fit(f *catalog.CustomField) ([]*catalog.OptionInput, bool) {
	kind := catalog.FieldType(need.kind)
	if !f.Type.HasOptions() || kind == catalog.UserField {
		return nil, f.Type == kind || f.Type == catalog.TextField && kind != catalog.UserField
	}
	var has named[bool]
	options := store.Map(f.Options, func(o *catalog.Option) *catalog.OptionInput {
		*has.at(o.Name) = true
		return &catalog.OptionInput{ID: new(o.ID.String()), Name: o.Name, Color: o.Color}
	})
	for _, name := range need.options.names {
		if !has.get(name) {
			options = append(options, &catalog.OptionInput{Name: name})
		}
	}
	return options, !need.unlisted && len(options) <= catalog.MaxOptions &&
		(kind != catalog.MultiSelectField || f.Type == kind) &&
		(kind.HasOptions() || len(options)-len(f.Options) <= maxStrayOptions)
}
