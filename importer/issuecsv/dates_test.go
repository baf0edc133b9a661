package issuecsv_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/docket/docket/importer/issuecsv"
)

// dated returns a file whose rows were created, and are due, at the given dates.
func dated(dates ...string) string {
	text := "Summary;Created;Due date\n"
	for _, date := range dates {
		text += "x;" + date + ";" + date + "\n"
	}
	return text
}

func TestEverySpellingOfADateReadsTheSame(t *testing.T) {
	layouts := map[string]issuecsv.DateOrder{
		"02/Jan/06 3:04 PM": "", "02/Jan/06 15:04": "", "2/Jan/2006 15:04": "", "02-Jan-06 15:04": "", "2 January 2006, 15:04": "",
		"Jan 2, 2006 3:04\u202fpm": "", "Mon Jan 02 2006 15:04:05 GMT-0700 (MST)": "", "2006/01/02 15:04": "",
		time.RFC3339: "", time.DateTime: "", time.RFC1123Z: "", "2006-01-02T15:04:05.000-0700": "",
		"1/2/06 15:04": issuecsv.MonthFirst, "02.01.2006 15:04": issuecsv.DayFirst, "06/01/02 15:04": issuecsv.YearFirst,
	}
	rapid.Check(t, func(t *rapid.T) {
		zone := time.FixedZone("ZZZ", rapid.IntRange(-22, 28).Draw(t, "half hours")*1800)
		want := time.Unix(rapid.Int64Range(0, 50_000_000).Draw(t, "minute")*60, 0).In(zone)
		for layout, order := range layouts {
			_, records, err := read(dated(want.Format(layout)), issuecsv.Options{Zone: zone, DateOrder: order})
			require.NoError(t, err)
			require.Equal(t, want.UTC(), records[0].Created, layout)
			require.Equal(t, want.Format(time.DateOnly), records[0].Due, layout)
		}
	})
}

func TestOtherDatesSettleTheOrder(t *testing.T) {
	assert.Equal(t, "2025-04-03", mustRead(t, dated("03/04/2025", "13/04/2025"))[0].Due)
	assert.Equal(t, "2025-03-04", mustRead(t, dated("3/4/25", "4/13/25"))[0].Due)
	assert.Equal(t, "2025-04-04", mustRead(t, dated("04.04.2025"))[0].Due)
	assert.Equal(t, "2025-04-03", mustRead(t, "Summary,Created,Due date\nx,13/01/2025,03/04/2025")[0].Due)

	for dates, want := range map[string]string{
		"03/04/2025 2025-04-13": "could be",
		"22/09/25":              "could be 22 September 2025 or 25 September 2022",
		"13/04/2025 04/13/2025": `row 3, column "Created": "04/13/2025" has its day and month in another order`,
	} {
		_, _, err := read(dated(strings.Fields(dates)...), issuecsv.Options{})
		assert.ErrorContains(t, err, want)
	}
}

func TestDueDatesNeverShift(t *testing.T) {
	for _, c := range []struct {
		hours      int
		text, want string
	}{
		{-8, "2024-03-12T00:00:00.000Z", "2024-03-12"},
		{14, "12/Mar/24 12:00 AM", "2024-03-12"},
		{1, "12/Mar/24 11:00 PM", "2024-03-12"},
		{1, "Thu Jun 25 2026 23:00:00 GMT+0000 (GMT+00:00)", "2026-06-26"},
	} {
		_, records, err := read(dated(c.text), issuecsv.Options{Zone: time.FixedZone("", c.hours*3600)})
		require.NoError(t, err)
		assert.Equal(t, c.want, records[0].Due, c.text)
	}
}

func TestNumberSpellings(t *testing.T) {
	for _, text := range []string{"1234.5", "1234,5", "1,234.5", "1.234,5", "1\u00a0234,5", "1.2345E+03", "１２３４.５"} {
		assert.Equal(t, new(1234.5), mustRead(t, "Summary;Status;Story Points\nx;Open;"+text)[0].Estimate, text)
	}
}
