package demo

import (
	"fmt"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/admin"
	"github.com/docket/docket/store/board"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/sprint"
	"github.com/docket/docket/store/user"
)

// fixedID returns an id that the example operations can spell out. Columns end in c1, c2 and so on, and fields in f1.
func fixedID(kind string, n int) store.ID {
	return store.ParseID(fmt.Sprintf("00000000-0000-4000-8000-0000000000%s%d", kind, n+1))
}

var labels = map[string]string{
	"checkout": "#0891b2", "search": "#7c3aed", "accounts": "#db2777", "performance": "#ea580c", "a11y": "#16a34a", "mobile": "#2563eb",
}

var fields = []struct {
	name    string
	kind    catalog.FieldType
	options []string
}{
	{"Severity", catalog.SingleSelectField, []string{"Minor", "Major", "Critical"}},
	{"Customers affected", catalog.NumberField, nil},
	{"Platforms", catalog.MultiSelectField, []string{"Web", "iOS", "Android"}},
	{"Feature flag", catalog.TextField, nil},
	{"Release date", catalog.DateField, nil},
	{"Reviewer", catalog.UserField, nil},
}

func (f *filler) addCatalogs() {
	for subject := range people {
		p := person(subject)
		do(f, user.Upsert, user.UpsertInput{Subject: subject, Name: p.Name, Email: graphql.OmittableOf(&p.Email)})
	}
	do(f, project.Create, project.CreateInput{SpaceID: Space, Key: "WEB", Name: "Storefront", Description: new("The shop that customers see.")})
	do(f, project.Create, project.CreateInput{SpaceID: Space, Key: "OPS", Name: "Operations", Description: new("What keeps the shop running.")})

	for name, color := range labels {
		do(f, catalog.CreateLabel, catalog.CreateLabelInput{SpaceID: Space, Name: name, Color: &color})
	}
	for n, field := range fields {
		options := store.Map(field.options, func(name string) *catalog.OptionInput { return &catalog.OptionInput{Name: name} })
		in := catalog.CreateCustomFieldInput{NewID: fixedID("f", n), SpaceID: Space, Name: field.name, Type: field.kind, Options: options}
		do(f, catalog.CreateCustomField, in, func(made *catalog.CustomField) {
			f.ids[made.Name] = made.ID.String()
			for _, option := range made.Options {
				f.ids[option.Name] = option.ID.String()
			}
		})
		do(f, project.SetCustomFieldEnabled, project.SetCustomFieldEnabledInput{ProjectID: "WEB", FieldID: f.ids[field.name], Enabled: true})
	}

	space := store.ParseID(Space)
	do(f, catalog.Statuses.Of, space, noteIDs[*catalog.Status](f))
	do(f, catalog.IssueTypes.Of, space, noteIDs[*catalog.IssueType](f))
	do(f, catalog.Labels.Of, space, noteIDs[*catalog.Label](f))
	do(f, catalog.LinkTypes.Of, space, noteIDs[*catalog.LinkType](f))
	f.makeCancelledFinal()
}

// makeCancelledFinal gives the board a card whose drop is refused.
func (f *filler) makeCancelledFinal() {
	var workflow *catalog.Workflow
	do(f, catalog.Workflows.Of, store.ParseID(Space), func(all []*catalog.Workflow) { workflow = all[0] })
	in := admin.UpdateWorkflowInput{ID: store.Deref(workflow).ID.String()}
	for _, t := range store.Deref(workflow).Transitions {
		if from := t.FromID.String(); from != f.ids["Cancelled"] {
			in.Transitions = append(in.Transitions, &catalog.TransitionInput{FromID: &from, ToID: t.ToID.String()})
		}
	}
	do(f, admin.UpdateWorkflow, in)
}

func noteIDs[E interface {
	Identity() store.Entry
	Title() string
}](f *filler) func([]E) {
	return func(all []E) {
		for _, e := range all {
			f.ids[e.Title()] = e.Identity().ID.String()
		}
	}
}

func (f *filler) addBoards() {
	column := func(name string, wipLimit int, statuses ...string) *board.ColumnInput {
		return &board.ColumnInput{Name: name, WipLimit: optional(wipLimit), StatusIDs: f.idsOf(statuses...), PrimaryStatusID: f.ids[statuses[0]]}
	}
	columns := []*board.ColumnInput{
		column("Backlog", 0, "Backlog"),
		column("To Do", 0, "To Do"),
		column("In Progress", 5, "In Progress"),
		column("Review", 4, "Code Review", "QA Review"),
		column("Done", 0, "Done", "Cancelled"),
	}
	for n, c := range columns {
		c.NewID = fixedID("c", n)
	}
	do(f, board.Create, board.CreateInput{ProjectID: "WEB", Name: "Storefront", Columns: columns})
	do(f, board.Create, board.CreateInput{ProjectID: "OPS", Name: "Operations"})
}

func (f *filler) addSprints() {
	for n, goal := range []string{"Make search usable", "Take the friction out of paying", "Let customers help themselves"} {
		start := 14*n - 18
		do(f, sprint.Create, sprint.CreateInput{
			ProjectID: "WEB", Name: fmt.Sprint("Sprint ", n+1), Goal: &goal, StartDate: f.day(start), EndDate: f.day(start + 13),
		}, func(made *sprint.Sprint) { f.ids[made.Name] = made.ID.String() })
	}
	do(f, sprint.Start, store.ByRef{ID: f.ids["Sprint 1"]})
}
