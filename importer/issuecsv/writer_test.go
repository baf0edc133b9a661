package issuecsv_test

import (
	"encoding/csv"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/docket/docket/importer/issuecsv"
)

var (
	awkwardText = rapid.StringOfN(rapid.RuneFrom([]rune("a=+-@'\",;|() \t\r\né🙂")), 1, 8, -1)
	awkwardName = rapid.Map(awkwardText, strings.TrimSpace).Filter(func(s string) bool { return s != "" })
)

func drawRecord(t *rapid.T, number int, fields []issuecsv.Field) *issuecsv.Record {
	name := func() string { return awkwardName.Draw(t, "name") }
	text := func() string { return awkwardText.Draw(t, "text") }
	names := func() []string { return rapid.SliceOfNDistinct(awkwardName, 1, 3, rapid.ID).Draw(t, "names") }
	person := func() issuecsv.Person { return issuecsv.Person{Subject: name(), Name: name(), Email: name()} }
	instant := time.UnixMicro(rapid.Int64Range(1, 4e15).Draw(t, "instant")).UTC()
	n := rapid.Float64Range(-1e9, 1e9).Draw(t, "number")
	return &issuecsv.Record{
		Row: number + 1, Key: fmt.Sprint("WEB-", number), Prefix: "WEB", Number: number, ID: strconv.Itoa(number),
		Project: name(), Title: name(), Description: text(), Type: name(), Status: name(), Category: "STARTED", Priority: "HIGH",
		Assignee: person(), Reporter: person(), Labels: names(), Due: "2027-01-31", Estimate: new(max(n, -n)),
		Sprint:  issuecsv.Sprint{Name: name(), Goal: name(), State: "ACTIVE", Start: "2027-01-01", End: "2027-01-14"},
		Created: instant, Updated: instant, Parent: "WEB-9",
		Links:    []issuecsv.Link{{Type: "Blocks", Other: "WEB-7"}, {Type: "Blocks", Other: "WEB-8"}, {Type: "Blocks", Inward: true, Other: "OPS-1"}},
		Comments: []issuecsv.Comment{{Author: person(), Created: instant, Body: text() + "."}, {Created: instant, Edited: instant, Body: name()}},
		Values: []issuecsv.Value{
			{Field: fields[0], Texts: []string{text()}},
			{Field: fields[1], Texts: []string{strconv.FormatFloat(n, 'f', -1, 64)}, Number: n},
			{Field: fields[2], Texts: []string{"2027-02-01"}},
			{Field: fields[3], Texts: []string{name()}},
			{Field: fields[4], Texts: names()},
			{Field: fields[5], Person: person()},
		},
	}
}

func TestExportReadsBackExactlyAndHoldsNoFormula(t *testing.T) {
	kinds := []issuecsv.Kind{issuecsv.Text, issuecsv.Number, issuecsv.Date, issuecsv.SingleSelect, issuecsv.MultiSelect, issuecsv.User}
	rapid.Check(t, func(t *rapid.T) {
		var fields []issuecsv.Field
		for i, name := range rapid.SliceOfNDistinct(awkwardName, len(kinds), len(kinds), rapid.ID).Draw(t, "fields") {
			fields = append(fields, issuecsv.Field{Name: name, Kind: kinds[i]})
		}
		records := []*issuecsv.Record{drawRecord(t, 1, fields), drawRecord(t, 2, fields)}

		var out strings.Builder
		blocks := issuecsv.LinkType{Name: "Blocks", Outward: awkwardName.Draw(t, "outward"), Inward: awkwardName.Draw(t, "inward")}
		w, err := issuecsv.NewWriter(&out, fields, []issuecsv.LinkType{blocks})
		require.NoError(t, err)
		for _, record := range records {
			require.NoError(t, w.Write(record))
		}
		require.NoError(t, w.Flush())
		file, got, err := read(out.String(), issuecsv.Options{})
		require.NoError(t, err)
		require.Equal(t, records, got)
		require.Equal(t, blocks, file.LinkType("Blocks"))

		rows, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
		require.NoError(t, err)
		for _, row := range rows {
			for _, cell := range row {
				if _, err := strconv.ParseFloat(cell, 64); err != nil {
					require.NotRegexp(t, `^(\t|\r|\s*[-=+@])`, cell)
				}
			}
		}
	})
}
