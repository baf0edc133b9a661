package issue

import (
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
)

// The types of values that refer to something.
var (
	typeRef = reference{
		required: true,
		find: func(e *editor, d *draft, input, ref string) (store.ID, error) {
			found, err := e.types.FindIn(d.SpaceID, input, ref)
			return store.Deref(found).ID, err
		},
		name: func(e *editor, id store.ID) string { return e.types.Get(id).Name },
	}.asType()

	statusRef = reference{
		required: true,
		find: func(e *editor, d *draft, input, ref string) (store.ID, error) {
			found, err := e.statuses.FindIn(d.SpaceID, input, ref)
			if err != nil {
				return store.ID{}, err
			}
			return found.ID, e.checkPath(d, input, found)
		},
		name: func(e *editor, id store.ID) string { return e.statuses.Get(id).Name },
	}.asType()

	personRef = reference{
		refers: ToPerson,
		find: func(e *editor, _ *draft, input, ref string) (store.ID, error) {
			found, err := e.users.Find(input, ref)
			return store.Deref(found).ID, err
		},
		name: (*editor).personName,
	}.asType()

	sprintRef = reference{
		find: func(e *editor, d *draft, input, ref string) (store.ID, error) {
			found, err := e.sprints.FindIn(d.ProjectID, input, ref)
			if err == nil && found.ID != d.SprintID && !d.exempt {
				err = found.Open(input)
			}
			return store.Deref(found).ID, err
		},
		name: func(e *editor, id store.ID) string { return e.sprints.Get(id).Name },
	}.asType()

	parentRef = reference{
		refers: ToIssue, find: (*editor).findParent,
		name: func(e *editor, id store.ID) string { return e.family.byID[id].Key },
	}.asType()

	// The history of a transfer shows the issue's keys.
	projectRef = ValueType{Refers: ToProject, diff: func(_ *editor, d *draft, f *FieldDef) []change.Diff {
		return []change.Diff{{
			Field: f.inHistory(), From: &change.Value{ID: d.before.ProjectID, Text: d.before.Key}, To: &change.Value{ID: d.ProjectID, Text: d.Key},
		}}
	}}

	labelSet = ValueType{
		create: func(_ *FieldDef, in *CreateInput, p *Patch) { p.AddLabelIDs = in.LabelIDs },
		patch:  (*editor).patchLabels,
		diff: func(e *editor, d *draft, f *FieldDef) []change.Diff {
			return f.inHistory().Members(d.before.LabelIDs, d.LabelIDs, func(id store.ID) string { return e.labels.Get(id).Name })
		},
	}
)

func (e *editor) personName(id store.ID) string { return e.users.Get(id).Name }

func (e *editor) patchLabels(d *draft, _ *FieldDef) error {
	if len(d.patch.AddLabelIDs)+len(d.patch.RemoveLabelIDs) == 0 {
		return nil
	}
	addField := "addLabelIds"
	if d.isNew {
		addField = "labelIds"
	}
	var check store.Check
	add, err := e.labels.FindIDsIn(d.SpaceID, addField, d.patch.AddLabelIDs)
	check.Fail(err)
	remove, err := e.labels.FindIDsIn(d.SpaceID, "removeLabelIds", d.patch.RemoveLabelIDs)
	check.Fail(err)
	if check.AtMost(addField, len(add), store.MaxBatch); check.Err != nil {
		return check.Err
	}
	if slices.ContainsFunc(add, func(id store.ID) bool { return slices.Contains(remove, id) }) {
		return fault.Invalid("removeLabelIds", "A label cannot be both added and removed.")
	}
	if labels := store.Unique(append(without(d.LabelIDs, remove), add...)); !slices.Equal(labels, d.LabelIDs) {
		d.LabelIDs = labels
	}
	check.AtMost(addField, len(d.LabelIDs), store.MaxBatch)
	return check.Err
}

func without(ids, others []store.ID) []store.ID {
	return store.Filter(ids, func(id store.ID) bool { return !slices.Contains(others, id) })
}
