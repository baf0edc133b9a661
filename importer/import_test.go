package importer_test

import (
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/importer"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/user"
)

func TestJiraExportBecomesAProject(t *testing.T) {
	w := newWorld(t)
	assert.Equal(t, `Imported a Jira export into WEB.
  Issues:              3
  Comments:            1
  Parents:             2
  Links:               1
  Waiting:             1 (parents and links to issues that no import has brought yet; once one has, run this import again)
  New statuses:        "Vetting (STARTED)", "Open (TODO)", "Closed (DONE)"
  New project:         "Web shop"
  New types:           "Sub-task"
  New labels:          "ui", "pay"
  New link types:      "Cloners"
  New fields:          "Budget (NUMBER)", "Components (MULTI_SELECT)"
  New sprints:         "Sprint 1", "Sprint 2"
  New people:          "Demo Tester", "Demo Designer"
  New hierarchy rules: "Sub-task under Task"
  Columns not used:    "Votes"
`, w.load("web", jiraFile).String())

	assert.Equal(t, []string{"WEB-7 Checkout", "WEB-3 Launch", "WEB-12 Pay by card"}, w.rows(titles))
	assert.Equal(t, []string{"WEB-12 < WEB-7", "WEB-7 < WEB-3"}, w.rows(parents))
	assert.Equal(t, []string{"WEB-12 blocks WEB-7"}, w.rows(links))
	assert.Equal(t, []string{"Open: Open", "Vetting: Vetting", "Closed: Closed"}, w.rows(columns))
	assert.Equal(t, []string{"Sprint 1 COMPLETED", "Sprint 2 PLANNED"}, w.rows("SELECT name || ' ' || state FROM sprint ORDER BY id"))
	assert.Equal(t, []string{"2025-09-22 09:26:00|2025-09-23 13:00:00|3|2|acc:1|Demo Tester"}, w.rows(`
		SELECT concat_ws('|', created_at AT TIME ZONE 'UTC', updated_at AT TIME ZONE 'UTC', priority, cardinality(label_ids), a.subject, r.name)
		FROM issue JOIN person a ON a.id = assignee_id JOIN person r ON r.id = reporter_id WHERE number = 12`))
	assert.Equal(t, []string{"2025-09-23 10:00:00|Demo Designer|yes; and no"},
		w.rows("SELECT concat_ws('|', created_at AT TIME ZONE 'UTC', name, body) FROM comment JOIN person p ON p.id = author_id"))
	assert.Equal(t, []string{"3 3 3"}, w.rows(`SELECT concat_ws(' ', (SELECT sum(issues) FROM issue_count JOIN status s ON s.id = status_id WHERE facet = ''),
		(SELECT count(*) FROM change WHERE kind = 'ISSUE_CREATED'), (SELECT reltuples FROM pg_class WHERE relname = 'stored_issue'))`))

	assert.Equal(t, "WEB-13", do(w, issue.Create, issue.CreateInput{ProjectID: "WEB", Title: "Next"}).Key)
	open := w.rows("SELECT id::text FROM status WHERE name = 'Open'")[0]
	reopened := do(w, issue.Update, issue.UpdateInput{ID: "WEB-3", Patch: &issue.Patch{StatusID: graphql.OmittableOf(&open)}})
	assert.Equal(t, open, reopened.StatusID.String())
}

func TestBadFilesAndDryRunsChangeNothing(t *testing.T) {
	w := newWorld(t)
	const start = "Summary,Issue key,Parent key,Created,Labels\nOne,A-1,A-2,,new\n"
	for rest, want := range map[string]string{
		"Two,A-2,,yesterday": `row 3, column "Created": "yesterday" is not a date`,
		"Two,a-1":            `row 3, column "Issue key": A-1 is also in row 2`,
		"Two,A-2,A-1":        `row 2, column "Parent key": the parent A-2 makes A-1 its own ancestor`,
	} {
		_, err := w.try(t.Context(), start+rest+"\n", importer.ImportOptions{Project: "WEB"})
		assert.ErrorContains(t, err, want)
	}
	_, err := w.try(t.Context(), start, importer.ImportOptions{Project: "no key"})
	assert.ErrorContains(t, err, "A project's key is a letter")
	_, err = (&world{T: t, db: w.db, space: w.space}).try(t.Context(), start, importer.ImportOptions{Project: "WEB"})
	assert.ErrorContains(t, err, "the tenant must not be empty")

	_, err = w.try(t.Context(), jiraFile, importer.ImportOptions{Project: "WEB", DryRun: true})
	require.NoError(t, err)
	assert.Empty(t, w.rows("SELECT kind FROM node"))
}

func TestADryRunSaysWhatTheImportWill(t *testing.T) {
	w := newWorld(t)
	load := func(text string) string {
		dry, err := w.try(t.Context(), text, importer.ImportOptions{Project: "WEB", DryRun: true})
		require.NoError(t, err)
		dry.DryRun = false
		assert.Equal(t, w.load("WEB", text).String(), dry.String())
		return dry.String()
	}
	assert.Contains(t, load(jiraFile), "Sub-task under Task")
	load(jiraFile)

	// Later files have parents in earlier ones, and bring the ends that those wait for.
	const header = "Summary,Issue key,Parent,Outward issue link (Blocks)\n"
	do(w, issue.Delete, store.ByRef{ID: "WEB-12"})
	assert.Contains(t, load(header+"Untyped,SHOP-20,107,SHOP-12\nEarly,SHOP-21,SHOP-22,\n"), "Task under Task")
	assert.Regexp(t, `Parents: +1\n`, load(header+"Late,SHOP-22,,SHOP-20\n"))
}

func TestLabelsAreSplitAndReusedAcrossProjects(t *testing.T) {
	w := newWorld(t)
	w.load("ENG", "ID,Title,Status,Labels\nENG-1,One,Todo,foo\nENG-2,Two,Todo,\"bar, foo\"\n")
	w.load("OPS", "ID,Title,Status,Labels\nOPS-1,Three,Todo,\"Foo, bar\"\n")
	assert.Equal(t, []string{"bar 2", "foo 3"},
		w.rows("SELECT name || ' ' || (SELECT count(*) FROM issue_label WHERE label_id = id) FROM label ORDER BY 1"))
}

func TestAnExportInSeveralFiles(t *testing.T) {
	w := newWorld(t)
	const header = "Summary,Issue key,Issue id,Status,Parent,Outward issue link (Relates),Inward issue link (Relates),Custom field (Size)\n"
	assert.Equal(t, 2, w.load("WEB", header+"Child,WEB-9,109,Open,102,WEB-2,,3\n").Waiting)
	second := w.load("WEB", header+"Parent,WEB-2,102,Parked,,,WEB-9,large\nChild,WEB-9,109,Open,102,WEB-2,,3\n")

	assert.Equal(t, []int{1, 1, 0, 0}, []int{second.Issues, second.Skipped, second.Renumbered, second.Waiting})
	assert.Equal(t, []string{"WEB-9 < WEB-2"}, w.rows(parents))
	assert.Equal(t, []string{"WEB-9 relates to WEB-2"}, w.rows(links))
	assert.Equal(t, []string{"Open: Open, Parked", "In Progress: In Progress", "Done: Done"}, w.rows(columns))
	assert.Equal(t, []string{"Size NUMBER", "Size (2) TEXT"}, w.rows("SELECT name || ' ' || type FROM custom_field_definition ORDER BY id"))
}

func TestNumbersAreNeverGivenTwice(t *testing.T) {
	w := newWorld(t)
	do(w, project.Create, project.CreateInput{SpaceID: w.space.String(), Key: "ENG", Name: "Engine"})
	do(w, issue.Create, issue.CreateInput{ProjectID: "ENG", Title: "Purged"})
	w.purge("ENG-1")

	const file = "ID,Title,Status\nENG-1,Taken,Triage\nDES-2,Other team,Done\nDES-4,Other team,Done\nENG-3,Free,Done\n"
	assert.Equal(t, 3, w.load("ENG", file).Renumbered)
	assert.Equal(t, []string{"ENG-4 Taken", "ENG-5 Other team", "ENG-6 Other team", "ENG-3 Free"}, w.rows(titles))
	assert.Equal(t, []string{"DES-2", "DES-4", "ENG-1"}, w.rows("SELECT value_text FROM custom_field_value ORDER BY 1"))
	assert.Equal(t, []string{"Default 7", "ENG workflow 8"},
		w.rows("SELECT name || ' ' || (SELECT count(*) FROM workflow_status WHERE workflow_id = id) FROM workflow ORDER BY 1"))

	only, err := w.try(t.Context(), file, importer.ImportOptions{Project: "DESIGN", Only: "des"})
	require.NoError(t, err)
	assert.Equal(t, 2, only.LeftOut)
	assert.Equal(t, []string{"DESIGN-2", "DESIGN-4"}, w.rows("SELECT key FROM issue WHERE key LIKE 'DES%' ORDER BY 1"))
}

func TestPeopleAndFieldsThatExistAreUsed(t *testing.T) {
	w := newWorld(t)
	do(w, user.Upsert, user.UpsertInput{Subject: "u-1", Name: "Demo Developer", Email: graphql.OmittableOf(new("Dev@example.com"))})
	do(w, catalog.CreateCustomField, catalog.CreateCustomFieldInput{
		SpaceID: w.space.String(), Name: "team", Type: catalog.SingleSelectField, Required: true, Options: []*catalog.OptionInput{{Name: "Red"}},
	})
	report, err := w.try(t.Context(), "Summary,Assignee,Custom field (Team)\nOne,dev@example.com,RED\nTwo,Demo Tester,Blue\nThree,,\n",
		importer.ImportOptions{Project: "WEB", Users: map[string]string{"demo tester": "u-2", "Demo Typo": "u-3"}})
	require.NoError(t, err)
	assert.Contains(t, report.String(), `--user not used:     "Demo Typo" (`)

	assert.Equal(t, []string{"u-1 Demo Developer", "u-2 Demo Tester"},
		w.rows("SELECT subject || ' ' || name FROM issue JOIN person p ON p.id = assignee_id ORDER BY rank"))
	assert.Equal(t, []string{"Red", "Blue"}, w.rows("SELECT jsonb_array_elements(options) ->> 'name' FROM custom_field_definition"))
}
