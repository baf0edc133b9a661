package issuecsv_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/docket/docket/importer/issuecsv"
)

func read(text string, opts issuecsv.Options) (*issuecsv.File, []*issuecsv.Record, error) {
	file, err := issuecsv.Open(strings.NewReader(text), opts)
	if err != nil {
		return nil, nil, err
	}
	var records []*issuecsv.Record
	for record, err := range file.Records() {
		if err != nil {
			return nil, nil, err
		}
		records = append(records, record)
	}
	return file, records, nil
}

func mustRead(t require.TestingT, text string) []*issuecsv.Record {
	_, records, err := read(text, issuecsv.Options{})
	require.NoError(t, err)
	return records
}

func at(t *testing.T, text string) time.Time {
	t.Helper()
	instant, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return instant
}

func value(name string, kind issuecsv.Kind, texts ...string) issuecsv.Value {
	return issuecsv.Value{Field: issuecsv.Field{Name: name, Kind: kind}, Texts: texts}
}

func TestJira(t *testing.T) {
	file, records, err := read("\ufeff"+
		"Summary,Issue key,Issue id,Issue Type,Status,Status Category,Project name,Priority,Assignee,Assignee Id,Reporter,Creator,"+
		"Created,Updated,Due date,Labels,Labels,Sprint,Sprint,Description,Custom field (Rank),Custom field (Story Points),"+
		"Components,Components,Outward issue link (Blocks),Inward issue link (Cloners),Comment,Comment,Parent,Votes,Environment\n"+
		"Pay by card,WEB-12,10012,Sub-task,Vetting,In Progress,Web shop,Highest,Demo Designer,acc:1,Demo Tester,Demo Admin,"+
		"22/Sep/25 9:26 PM,30/Sep/2025 17:20,01/Oct/25 12:00 AM,ui,pay,Sprint 1,Sprint 2,\" one\r\ntwo\",0|i0001:,2.5,"+
		"Cart,API,OPS-9,web-3,23/Sep/25 12:05 AM;acc:1;yes; and no,a note; with; no date,10003,4,\n"+
		"Checkout,WEB-3,10003,Task,Open,,,P7\n", issuecsv.Options{})
	require.NoError(t, err)

	designer := issuecsv.Person{Subject: "acc:1", Name: "Demo Designer"}
	assert.Equal(t, []*issuecsv.Record{{
		Row: 2, Key: "WEB-12", Prefix: "WEB", Number: 12, ID: "10012", Project: "Web shop",
		Title: "Pay by card", Description: " one\r\ntwo", Type: "Sub-task", Status: "Vetting", Category: "STARTED", Priority: "URGENT",
		Assignee: designer, Reporter: issuecsv.Person{Subject: "Demo Tester", Name: "Demo Tester"},
		Labels: []string{"ui", "pay"}, Due: "2025-10-01", Estimate: new(2.5), Sprint: issuecsv.Sprint{Name: "Sprint 2"}, Rank: "0|i0001:",
		Created: at(t, "2025-09-22T21:26:00Z"), Updated: at(t, "2025-09-30T17:20:00Z"), Parent: "10003",
		Links: []issuecsv.Link{{Type: "Blocks", Other: "OPS-9"}, {Type: "Cloners", Inward: true, Other: "WEB-3"}},
		Comments: []issuecsv.Comment{
			{Author: designer, Created: at(t, "2025-09-23T00:05:00Z"), Body: "yes; and no"},
			{Body: "a note; with; no date"},
		},
		Values: []issuecsv.Value{value("Components", issuecsv.MultiSelect, "Cart", "API")},
	}, {
		Row: 3, Key: "WEB-3", Prefix: "WEB", Number: 3, ID: "10003", Title: "Checkout", Type: "Task", Status: "Open", Category: "TODO",
		Values: []issuecsv.Value{value("Original priority", issuecsv.SingleSelect, "P7")},
	}}, records)

	filled, empty := file.Unused()
	assert.Equal(t, "Jira", file.Source())
	assert.Equal(t, 2, file.Len())
	assert.Equal(t, []string{"Creator", "Votes"}, filled)
	assert.Equal(t, []string{"Environment"}, empty)
}

func TestLinear(t *testing.T) {
	file, records, err := read(
		"ID,Team,Title,Description,Status,Priority,Creator,Labels,Cycle Number,Cycle Name,Cycle Start,Cycle End,"+
			"Created,Started,Completed,Parent issue,Blocked by\n"+
			`ENG-7,Engine,'=SUM(A1) is slow,'tis true,Live,No priority,dev@example.com,"bar, foo, Foo",4,,2024-05-06T00:00:00.000Z,`+
			`2024-05-20T00:00:00.000Z,Tue May 14 2024 08:53:33 GMT+0000 (GMT),2024-05-15,2024-05-16,ENG-2,"ENG-1, ENG-2"`+"\n"+
			"ENG-2,Engine,Short row\n", issuecsv.Options{})
	require.NoError(t, err)

	assert.Equal(t, "Linear", file.Source())
	assert.Equal(t, []*issuecsv.Record{{
		Row: 2, Key: "ENG-7", Prefix: "ENG", Number: 7, Project: "Engine", Title: "=SUM(A1) is slow", Description: "'tis true",
		Status: "Live", Category: "DONE", Priority: "NONE", Labels: []string{"bar", "foo"},
		Reporter: issuecsv.Person{Subject: "dev@example.com", Name: "dev@example.com", Email: "dev@example.com"},
		Sprint:   issuecsv.Sprint{Name: "Cycle 4", Start: "2024-05-06", End: "2024-05-20"},
		Created:  at(t, "2024-05-14T08:53:33Z"), Parent: "ENG-2",
		Links:  []issuecsv.Link{{Type: "Blocks", Inward: true, Other: "ENG-1"}, {Type: "Blocks", Inward: true, Other: "ENG-2"}},
		Values: []issuecsv.Value{value("Started", issuecsv.Date, "2024-05-15"), value("Completed", issuecsv.Date, "2024-05-16")},
	}, {
		Row: 3, Key: "ENG-2", Prefix: "ENG", Number: 2, Project: "Engine", Title: "Short row",
	}}, records)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "Summary,Issue id,Description,Status\nCafé,1,,Open\nTea,2,hot,Done\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	require.NoError(t, err)

	for name, text := range map[string]string{
		"semicolons":        strings.ReplaceAll(clean, ",", ";"),
		"tabs in UTF-16":    utf16,
		"spaces":            strings.ReplaceAll(clean, ",", ", "),
		"spaces and quotes": "\"Summary\", \"Issue id\", \"Description\", \"Status\"\n\"Café\", 1, , Open\nTea, 2, \"hot\", Done\n",
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"title rows":        "sep=,\nSummary\nOur \"best\" issues, 2025\n\n" + clean,
		"empty rows":        strings.ReplaceAll(clean, "\n", "\n\n,,,\n  \n"),
		"letter case":       strings.Replace(clean, "Summary,Issue id", "SUMMARY ,issue  ID", 1),
		"trailing column":   strings.ReplaceAll(clean, "\n", ",\n"),
		"ids with a point":  strings.Replace(clean, ",1,", ",1.0,", 1),
		"two files joined":  strings.Replace(clean, "Tea", "\ufeffSummary,Issue id,Description,Status\nTea", 1),
	} {
		t.Run(name, func(t *testing.T) {
			got := mustRead(t, text)
			for i, record := range got {
				record.Row = i + 2
			}
			assert.Equal(t, mustRead(t, clean), got)
		})
	}
}

func TestBadFilesNameRowColumnAndCause(t *testing.T) {
	// The second row has a line break in it and the third is empty, so the fault is on line 5 of row 4.
	const start = "Summary,Issue key,Issue id,Created,Story Points\n\"one\ntwo\",A-1,1,2025-01-31,1\n\n"
	for row, want := range map[string]string{
		",A-2":                          `column "Summary": is empty`,
		strings.Repeat("é", 256):        `column "Summary": has 256 characters, and the limit is 255`,
		"caf\xe9,A-2":                   `column "Summary": is not UTF-8`,
		"nul\x00,A-2":                   `column "Summary": holds a NUL`,
		`5" disk,A-2`:                   `column "Summary": has a quote in it`,
		`x,"A-2`:                        `column "Issue key": has a quote that is not closed`,
		"x,twelve":                      `column "Issue key": "twelve" is not an issue key`,
		"Total,,,,1":                    `column "Issue key": is empty, unlike in other rows`,
		"x,A-2,1.34E+07":                `column "Issue id": "1.34E+07" is not an issue's key or id`,
		"x,A-2,2,22/Okt/25 9:26":        `column "Created": "22/Okt/25 9:26" has a month that is not in English`,
		"x,A-2,2,30/Feb/25":             `column "Created": "30/Feb/25" is not a day of the calendar`,
		"x,A-2,2,45720":                 `column "Created": "45720" is a number, not a date`,
		"x,A-2,2,03/04/2025":            `column "Created": "03/04/2025" could be 3 April 2025 or 4 March 2025; say which with --date-order`,
		"x,A-2,2,,NaN":                  `column "Story Points": "NaN" is not a number`,
		`x,A-2,2,,"1,200"`:              `column "Story Points": "1,200" could hold thousands or a fraction`,
		"x,A-2,2,,-1":                   `column "Story Points": an estimate cannot be negative`,
		"x,A-2,2,2025-01-31,1,too many": `column "number 6": lies past the last header`,
	} {
		_, _, err := read(start+row+"\n", issuecsv.Options{})
		assert.ErrorContains(t, err, "row 4, "+want)
	}

	_, _, err := read("Zusammenfassung,Vorgangsschlüssel,Status\nx,A-1,Offen\n", issuecsv.Options{})
	assert.ErrorContains(t, err, "another language")
	_, _, err = read("", issuecsv.Options{})
	assert.ErrorContains(t, err, "empty")
}

func TestAFileCutShortInARowIsRefused(t *testing.T) {
	const jira = "Summary,Issue key,Status\r\n\"One\r\nline\",A-11,Open\r\n"
	_, _, err := read(jira+"Two,A-1", issuecsv.Options{})
	assert.ErrorContains(t, err, `row 3, column "Issue key": ends the file before the row's other cells`)

	for _, whole := range []string{jira + "Two,A-12,Open", jira + "Two,A-12\r\n", "ID,Title,Status\nA-1,One,Todo\nA-2,Two"} {
		assert.Len(t, mustRead(t, whole), 2)
	}
}

func TestCustomFieldKinds(t *testing.T) {
	for cells, want := range map[string]issuecsv.Kind{
		"5.0\n-2\n0.25":                      issuecsv.Number,
		"30.0\n1.25E7":                       issuecsv.Number,
		"1E5\n2E5":                           issuecsv.Text,
		"1.9\n1.10":                          issuecsv.Text,
		"007\n12":                            issuecsv.Text,
		"1.2.10\n1.2.11":                     issuecsv.Text,
		"01/Oct/25 12:00 AM\n2025-10-02":     issuecsv.Date,
		"01/Oct/25 9:30 AM\n02/Oct/25 10:00": issuecsv.Text,
		"red\nblue\nred\nblue":               issuecsv.SingleSelect,
		"red\nblue":                          issuecsv.Text,
		"red,blue\nred":                      issuecsv.MultiSelect,
	} {
		text := "Summary,Status,Custom field (X),Custom field (X)" + strings.ReplaceAll("\n"+cells, "\n", "\nx,Open,") + "\n"
		assert.Equal(t, want, mustRead(t, text)[0].Values[0].Kind, cells)
	}
}

func TestRowsWithNoKeyAreKnownByTheirContent(t *testing.T) {
	before := mustRead(t, "Summary,Status\nTwin,Open\nTwin,Open\n")
	after := mustRead(t, "Summary,Status\nNew,Open\nTwin,Done\nTwin,Done\n")
	assert.NotEqual(t, before[0].ID, before[1].ID)
	assert.Equal(t, []string{before[0].ID, before[1].ID}, []string{after[1].ID, after[2].ID})
}
