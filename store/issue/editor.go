package issue

import (
	"context"
	"slices"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/activity"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/sprint"
	"github.com/docket/docket/store/user"
)

// editor changes any number of locked issues in memory. It reads what their patches refer to beforehand
// and writes afterwards, so the number of round trips does not depend on the number of issues.
type editor struct {
	tx        *store.Tx
	projects  store.Set[project.Project]
	workflows store.Set[catalog.Workflow]
	statuses  store.Set[catalog.Status]
	types     store.Set[catalog.IssueType]
	labels    store.Set[catalog.Label]
	fields    store.Set[catalog.CustomField]
	sprints   store.Set[sprint.Sprint]
	users     user.Directory
	family    family

	history []*activity.Activity
	values  field.Writes
}

// draft is an issue on its way through the editor.
type draft struct {
	*Issue
	before  Issue
	project *project.Project
	patch   *Patch
	// isNew is set for an issue that is being created, and imported for one that comes with a past.
	isNew, imported bool

	// The description and the values are loaded only for a patch that touches them.
	description, formerDescription *string
	values                         []*field.Value
	// edited is set once more than the rank has changed.
	edited bool
}

func newEditor(ctx context.Context, tx *store.Tx) (*editor, error) {
	var check store.Check
	e := &editor{
		tx:        tx,
		projects:  project.Projects.ReadChecked(ctx, tx, &check),
		workflows: catalog.Workflows.ReadChecked(ctx, tx, &check),
		statuses:  catalog.Statuses.ReadChecked(ctx, tx, &check),
		types:     catalog.IssueTypes.ReadChecked(ctx, tx, &check),
		labels:    catalog.Labels.ReadChecked(ctx, tx, &check),
		fields:    catalog.CustomFields.ReadChecked(ctx, tx, &check),
		sprints:   sprint.Sprints.ReadChecked(ctx, tx, &check),
	}
	return e, check.Err
}

func (e *editor) draft(i *Issue, patch *Patch) *draft {
	return &draft{Issue: i, before: *i, project: e.projects.Get(i.ProjectID), patch: patch}
}

// prepare reads what the drafts' patches need, and nothing for a plain drag.
func (e *editor) prepare(ctx context.Context, drafts []*draft) error {
	if err := fill(ctx, e.tx, drafts, (*Patch).touchesText, Descriptions, func(d *draft, s *string) { d.description, d.formerDescription = s, s }); err != nil {
		return err
	}
	if err := fill(ctx, e.tx, drafts, (*Patch).touchesFields, field.Load, func(d *draft, v []*field.Value) { d.values = v }); err != nil {
		return err
	}
	var people []string
	for _, d := range drafts {
		if assignee, ok := d.patch.AssigneeID.ValueOK(); ok {
			people = append(people, store.Deref(assignee), d.AssigneeID.String())
		}
		for _, in := range d.patch.SetCustomFields {
			people = append(people, store.Deref(in.UserID))
		}
		for _, v := range d.values {
			if e.fields.Get(v.FieldID).Type == catalog.UserField {
				people = append(people, *v.ValueText)
			}
		}
	}
	people = slices.DeleteFunc(store.Unique(people), func(ref string) bool { return ref == store.ID{}.String() })
	var err error
	if e.users, err = user.ReadDirectory(ctx, e.tx, people); err != nil {
		return err
	}
	return e.family.read(ctx, e.tx, drafts)
}

// fill loads one part of the stored issues whose patches need it.
func fill[T any](ctx context.Context, tx *store.Tx, drafts []*draft, needs func(*Patch) bool,
	load func(context.Context, *store.Tx, []store.ID) ([]T, error), set func(*draft, T),
) error {
	drafts = store.Filter(drafts, func(d *draft) bool { return !d.isNew && needs(d.patch) })
	parts, err := load(ctx, tx, store.Map(drafts, func(d *draft) store.ID { return d.ID }))
	for n, part := range parts {
		set(drafts[n], part)
	}
	return err
}

// note records a change of one field.
func (e *editor) note(d *draft, f activity.Field, from, to *activity.Value) {
	if d.edited = true; !d.isNew {
		e.history = append(e.history, f.Changed(e.tx, d.ID, from, to))
	}
}

// save queues the drafts that differ from their stored issues.
func (e *editor) save(kind change.Kind, drafts ...*draft) {
	drafts = store.Filter(drafts, func(d *draft) bool { return d.edited || d.Rank != d.before.Rank })
	changes := e.stamp(kind, drafts)
	for _, d := range drafts {
		e.tx.Queue(store.Bun.NewUpdate().Model(rowOf(d.Issue)).ExcludeColumn("id", "space_id", "reporter_id", "created_at", "deleted_at").
			Where("id = ?", d.ID))
		if d.Title != d.before.Title || differ(d.description, d.formerDescription) {
			e.tx.Queue(store.Bun.NewUpdate().Model(textOf(d.Issue, d.description)).WherePK())
		}
	}
	e.finish(changes)
}

// stamp gives changed drafts their next versions, and answers what to record of them.
func (e *editor) stamp(kind change.Kind, drafts []*draft) (changes []change.Change) {
	for _, d := range drafts {
		if d.Version++; d.edited {
			d.EditedVersion, d.UpdatedAt = d.Version, e.tx.Now()
		}
		c := change.Change{Kind: kind, ProjectID: d.ProjectID, IssueID: d.ID, Edited: d.edited}
		if d.StatusID != d.before.StatusID {
			c.FormerStatusID = d.before.StatusID
		}
		if d.DeletedAt == nil {
			changes = append(changes, c)
		}
	}
	return changes
}

func (e *editor) finish(changes []change.Change) {
	e.values.Queue(e.tx)
	store.Insert(e.tx, e.history...)
	change.Record(e.tx, changes...)
}

// row is an issue with the columns that only indexes read.
type row struct {
	bun.BaseModel `bun:"table:stored_issue"`
	Issue
	TitleKey string
}

func rowOf(i *Issue) *row { return &row{Issue: *i, TitleKey: store.Fold(i.Title)} }
