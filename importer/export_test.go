package importer_test

import (
	"regexp"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/link"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/sprint"
)

func TestAnExportReadsBackToTheSameIssues(t *testing.T) {
	w := newWorld(t)
	w.load("WEB", jiraFile)
	var values []*field.Input
	for kind, in := range map[catalog.FieldType]*field.Input{
		catalog.TextField: {Text: new("'@x\r\n")}, catalog.DateField: {Date: new(store.Date("2027-01-31"))},
		catalog.UserField: {UserID: new("acc:1")}, catalog.NumberField: {Number: new(-1.234)},
	} {
		in.FieldID = do(w, catalog.CreateCustomField, catalog.CreateCustomFieldInput{SpaceID: w.space.String(), Name: string(kind), Type: kind}).ID.String()
		do(w, project.SetCustomFieldEnabled, project.SetCustomFieldEnabledInput{ProjectID: "WEB", FieldID: in.FieldID, Enabled: true})
		values = append(values, in)
	}
	current := do(w, sprint.Create, sprint.CreateInput{ProjectID: "WEB", Name: "Now", Goal: new("Ship")}).ID.String()
	do(w, sprint.Start, store.ByRef{ID: current})
	label := do(w, catalog.CreateLabel, catalog.CreateLabelInput{SpaceID: w.space.String(), Name: `ready, "maybe"`})
	do(w, issue.Create, issue.CreateInput{
		ProjectID: "WEB", Title: `=HYPERLINK("x")`, Description: new(" a\r\nb "), SprintID: &current,
		LabelIDs: []string{label.ID.String()}, CustomFields: values, Estimate: new(0.0), DueDate: new(store.Date("2027-02-01")),
		StartDate: new(store.Date("2027-01-15")),
	})
	for _, name := range []string{"Vetting", "Closed"} {
		status := w.rows("SELECT id::text FROM status WHERE name = '" + name + "'")[0]
		do(w, issue.Update, issue.UpdateInput{ID: "WEB-13", Patch: &issue.Patch{StatusID: graphql.OmittableOf(&status)}})
	}
	do(w, issue.Delete, store.ByRef{ID: do(w, issue.Create, issue.CreateInput{ProjectID: "WEB", Title: "Trashed"}).Key})
	causes := do(w, catalog.CreateLinkType, catalog.CreateLinkTypeInput{SpaceID: w.space.String(), Name: "Cause", Outward: "blocks", Inward: "waits, sadly, for"})
	do(w, link.Create, link.CreateInput{TypeID: causes.ID.String(), SourceID: "WEB-3", TargetID: "WEB-13"})
	do(w, comment.Update, comment.UpdateInput{ID: w.rows("SELECT id::text FROM comment")[0], Body: "Reworded"})

	exported := w.export("WEB")
	assert.Contains(t, exported, `"Outward link (Cause, blocks)","Inward link (Cause, ""waits, sadly, for"")"`)
	assert.Contains(t, exported, `""edited"":`)
	assert.Regexp(t, `,2027-01-15,20\S+Z,20\S+Z,`, exported)
	assert.Contains(t, exported, `WEB-13,"'=HYPERLINK(""x"")",Task,Closed,DONE,NONE,,,"""ready, """"maybe""""""",2027-02-01,0,Now,`)
	assert.Contains(t, exported, "Demo Designer, acc:1")
	assert.NotContains(t, exported, "Trashed")
	assert.Equal(t, 4, w.load("WEB", exported).Skipped, "a project's own export adds nothing to it")

	other := &world{T: t, db: w.db, tenant: "other", space: store.NewID()}
	assert.Empty(t, other.load("WEB", exported).UnusedColumns)
	ids := regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	assert.Equal(t, ids.ReplaceAllString(exported, "id"), ids.ReplaceAllString(other.export("WEB"), "id"))
}
