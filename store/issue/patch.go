package issue

import (
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/activity"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/field"
)

// Patch holds what is to change in an issue. An omitted field stays as it is, and a nil one is cleared.
type Patch struct {
	Title               graphql.Omittable[*string]
	Description         graphql.Omittable[*string]
	TypeID              graphql.Omittable[*string]
	StatusID            graphql.Omittable[*string]
	Priority            graphql.Omittable[*Priority]
	AssigneeID          graphql.Omittable[*string]
	AddLabelIDs         []string
	RemoveLabelIDs      []string
	DueDate             graphql.Omittable[*store.Date]
	Estimate            graphql.Omittable[*float64]
	SprintID            graphql.Omittable[*string]
	ParentID            graphql.Omittable[*string]
	SetCustomFields     []*field.Input
	ClearCustomFieldIDs []string
}

// The fields of an issue, as its history names them.
var (
	titleField       = activity.Field{Key: "title", Name: "Title"}
	descriptionField = activity.Field{Key: "description", Name: "Description"}
	typeField        = activity.Field{Key: "type", Name: "Type"}
	priorityField    = activity.Field{Key: "priority", Name: "Priority"}
	assigneeField    = activity.Field{Key: "assignee", Name: "Assignee"}
	labelsField      = activity.Field{Key: "labels", Name: "Labels"}
	dueDateField     = activity.Field{Key: "dueDate", Name: "Due date"}
	estimateField    = activity.Field{Key: "estimate", Name: "Estimate"}
	sprintField      = activity.Field{Key: "sprint", Name: "Sprint"}
	parentField      = activity.Field{Key: "parent", Name: "Parent"}
)

func (p *Patch) touchesText() bool   { return p.Title.IsSet() || p.Description.IsSet() }
func (p *Patch) touchesFields() bool { return len(p.SetCustomFields)+len(p.ClearCustomFieldIDs) > 0 }

// apply changes a draft as its patch says.
func (e *editor) apply(d *draft) error {
	for _, step := range []func(*draft) error{
		e.patchPlainFields, e.patchType, e.patchStatus, e.patchAssignee, e.patchLabels, e.patchSprint, e.patchParent, e.patchCustomFields,
	} {
		if err := step(d); err != nil {
			return err
		}
	}
	return nil
}

func (e *editor) patchPlainFields(d *draft) error {
	var check store.Check
	asIs := func(s string) string { return s }
	if title, ok := d.patch.Title.ValueOK(); ok {
		d.Title = *set(e, d, titleField, &d.Title, new(check.Name("title", store.Deref(title))), asIs)
	}
	if description, ok := d.patch.Description.ValueOK(); ok {
		d.description = set(e, d, descriptionField, d.description, check.OptionalText("description", description, store.MaxText), asIs)
	}
	if priority, ok := d.patch.Priority.ValueOK(); ok {
		d.Priority = *set(e, d, priorityField, &d.Priority, new(store.Deref(priority)), Priority.Name)
	}
	if date, ok := d.patch.DueDate.ValueOK(); ok {
		d.DueDate = set(e, d, dueDateField, d.DueDate, date, func(date store.Date) string { return string(date) })
	}
	if estimate, ok := d.patch.Estimate.ValueOK(); ok {
		if store.Deref(check.Number("estimate", estimate)) < 0 {
			check.Fail(fault.Invalid("estimate", "The estimate must not be negative."))
		}
		d.Estimate = set(e, d, estimateField, d.Estimate, estimate, field.FormatNumber)
	}
	return check.Err
}

// set notes the change of a plain field, if there is one, and answers its new value.
func set[T comparable](e *editor, d *draft, f activity.Field, from, to *T, format func(T) string) *T {
	value := func(v *T) *activity.Value {
		if v == nil {
			return nil
		}
		return &activity.Value{Text: format(*v)}
	}
	if differ(from, to) {
		e.note(d, f, value(from), value(to))
	}
	return to
}

func differ[T comparable](a, b *T) bool { return (a == nil) != (b == nil) || a != nil && *a != *b }

// setRef is set for a field that holds an id.
func (e *editor) setRef(d *draft, f activity.Field, id *store.ID, to store.ID, name func(store.ID) string) {
	value := func(id store.ID) *activity.Value {
		if id.IsZero() {
			return nil
		}
		return activity.Ref(id, name(id))
	}
	if *id != to {
		e.note(d, f, value(*id), value(to))
		*id = to
	}
}

func (e *editor) patchType(d *draft) error {
	ref, ok := d.patch.TypeID.ValueOK()
	if !ok {
		return nil
	}
	if ref == nil {
		return fault.Invalid("typeId", "An issue's type cannot be cleared.")
	}
	issueType, err := e.types.FindIn(d.SpaceID, "typeId", *ref)
	if err == nil {
		e.setRef(d, typeField, &d.TypeID, issueType.ID, func(id store.ID) string { return e.types.Get(id).Name })
	}
	return err
}

func (e *editor) patchStatus(d *draft) error {
	ref, ok := d.patch.StatusID.ValueOK()
	if !ok {
		return nil
	}
	if ref == nil {
		return fault.Invalid("statusId", "An issue's status cannot be cleared.")
	}
	status, err := e.statuses.FindIn(d.SpaceID, "statusId", *ref)
	if err != nil {
		return err
	}
	return e.walk(d, "statusId", status)
}

// walk takes a draft straight to a status that some path of its workflow leads to. The statuses on the way leave no trace.
func (e *editor) walk(d *draft, inputField string, to *catalog.Status) error {
	if d.StatusID == to.ID {
		return nil
	}
	workflow := e.workflows.Get(d.project.WorkflowID)
	reachable := workflow.Reachable(d.StatusID)
	if slices.Contains(reachable, to.ID) || d.imported && workflow.Has(to.ID) {
		e.setStatus(d, to)
		return nil
	}
	from := e.statuses.Get(d.StatusID)
	options := "It can reach no other status."
	if len(reachable) > 0 {
		options = "It can reach " + strings.Join(store.Map(e.statuses.GetAll(reachable), catalog.NameOf), ", ") + "."
	}
	return fault.New(fault.NoTransitionPath, "The workflow has no path from %s to %s. %s", from.Name, to.Name, options).
		At(inputField).With("reachableStatusIds", store.Map(reachable, store.ID.String))
}

func (e *editor) setStatus(d *draft, to *catalog.Status) {
	if d.edited = true; !d.isNew {
		from := e.statuses.Get(d.StatusID)
		e.history = append(e.history, activity.New(e.tx, d.ID, activity.StatusChanged, activity.Ref(from.ID, from.Name), activity.Ref(to.ID, to.Name)))
	}
	d.StatusID = to.ID
}

func (e *editor) patchAssignee(d *draft) error {
	ref, ok := d.patch.AssigneeID.ValueOK()
	if !ok {
		return nil
	}
	var id store.ID
	if ref != nil {
		assignee, err := e.users.Find("assigneeId", *ref)
		if err != nil {
			return err
		}
		id = assignee.ID
	}
	e.setRef(d, assigneeField, &d.AssigneeID, id, func(id store.ID) string { return e.users.Get(id).Name })
	return nil
}

func (e *editor) patchLabels(d *draft) error {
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
	labels := store.Unique(append(without(d.LabelIDs, remove), add...))
	e.noteMembers(d, labelsField, d.LabelIDs, labels, func(id store.ID) string { return e.labels.Get(id).Name })
	d.LabelIDs = labels
	check.AtMost(addField, len(labels), store.MaxBatch)
	return check.Err
}

// noteMembers records one change for each id removed from a set or added to it.
func (e *editor) noteMembers(d *draft, f activity.Field, from, to []store.ID, name func(store.ID) string) {
	for _, id := range without(from, to) {
		e.note(d, f, activity.Ref(id, name(id)), nil)
	}
	for _, id := range without(to, from) {
		e.note(d, f, nil, activity.Ref(id, name(id)))
	}
}

func without(ids, others []store.ID) []store.ID {
	return store.Filter(ids, func(id store.ID) bool { return !slices.Contains(others, id) })
}

func (e *editor) patchSprint(d *draft) error {
	ref, ok := d.patch.SprintID.ValueOK()
	if !ok {
		return nil
	}
	var id store.ID
	if ref != nil {
		s, err := e.sprints.FindIn(d.ProjectID, "sprintId", *ref)
		if err == nil && s.ID != d.SprintID && !d.imported {
			err = s.Open("sprintId")
		}
		if err != nil {
			return err
		}
		id = s.ID
	}
	e.setSprint(d, id)
	return nil
}

func (e *editor) setSprint(d *draft, id store.ID) {
	e.setRef(d, sprintField, &d.SprintID, id, func(id store.ID) string { return e.sprints.Get(id).Name })
}
