package issue

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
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

	values field.Writes
	// flipped holds the saved issues that tellBlocked has to follow.
	flipped []*Issue
}

// state is an issue with all that the table of fields names.
type state struct {
	*Issue
	// Description and CustomFields are loaded only for a patch that touches them.
	Description  *string
	CustomFields []*field.Value
	// DeletedWith is the issue whose deletion took this one along. Only the trash sets it.
	DeletedWith store.ID
}

// draft is an issue on its way through the editor. Saving it records whatever then differs from before.
type draft struct {
	state
	before  state
	project *project.Project
	patch   *Patch
	// valueDiffs describe the changes of its custom fields.
	valueDiffs []change.Diff
	// isNew is set for an issue that is being created. exempt and imported are as its Origin says.
	isNew, exempt, imported bool
}

func (d *draft) id() store.ID { return d.ID }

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
	return &draft{state: state{Issue: i}, before: state{Issue: new(*i)}, project: e.projects.Get(i.ProjectID), patch: patch}
}

func (e *editor) drafts(issues []*Issue, patch *Patch) []*draft {
	return store.Map(issues, func(i *Issue) *draft { return e.draft(i, patch) })
}

// prepare reads what the drafts' patches need, and nothing for a plain drag.
func (e *editor) prepare(ctx context.Context, drafts []*draft) error {
	if err := e.load(ctx, drafts); err != nil {
		return err
	}
	return e.family.read(ctx, e.tx, drafts)
}

// load reads the texts, values and people that the drafts' patches need.
func (e *editor) load(ctx context.Context, drafts []*draft) error {
	if err := fill(ctx, e.tx, drafts, (*Patch).touchesText, Descriptions, func(d *draft, s *string) { d.Description, d.before.Description = s, s }); err != nil {
		return err
	}
	if err := fill(ctx, e.tx, drafts, (*Patch).touchesFields, field.Load, (*draft).loadValues); err != nil {
		return err
	}
	var people []string
	for _, d := range drafts {
		if err := e.tx.Charge(d.patch.keyGrowth()); err != nil {
			return err
		}
		if assignee, ok := d.patch.AssigneeID.ValueOK(); ok {
			people = append(people, store.Deref(assignee), d.AssigneeID.String())
		}
		for _, in := range d.patch.SetCustomFields {
			people = append(people, store.Deref(in.UserID))
		}
		for _, v := range d.CustomFields {
			if e.fields.Get(v.FieldID).Type == catalog.UserField {
				people = append(people, *v.ValueText)
			}
		}
	}
	people = slices.DeleteFunc(store.Unique(people), func(ref string) bool { return ref == store.ID{}.String() })
	var err error
	e.users, err = user.ReadDirectory(ctx, e.tx, people)
	return err
}

// fill loads one part of the stored issues whose patches need it.
func fill[T any](ctx context.Context, tx *store.Tx, drafts []*draft, needs func(*Patch) bool,
	load func(context.Context, *store.Tx, []store.ID) ([]T, error), set func(*draft, T),
) error {
	drafts = store.Filter(drafts, func(d *draft) bool { return !d.isNew && needs(d.patch) })
	parts, err := load(ctx, tx, store.Map(drafts, (*draft).id))
	for n, part := range parts {
		set(drafts[n], part)
	}
	return err
}
