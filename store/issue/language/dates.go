package language

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

var days = scale[store.Date]{
	example: "a date such as 2027-01-31, today or +7d",
	bound: func(now time.Time, r *issue.Range[store.Date], comparison, text string) bool {
		day, ok := parseDay(now, text)
		*limit(r, comparison) = new(store.DateOf(day))
		return ok
	},
	spell: asString[store.Date],
}

// A day stands for all its instants in the caller's zone.
var instants = scale[time.Time]{
	example: "a date or an instant such as 2027-01-31, today, -7d or 2027-01-31T09:30:00Z",
	bound: func(now time.Time, r *issue.Range[time.Time], comparison, text string) bool {
		if instant, err := time.Parse(time.RFC3339Nano, strings.ToUpper(text)); err == nil {
			*limit(r, comparison) = &instant
			return true
		}
		day, ok := parseDay(now, text)
		start, end := startOf(day, now.Location()), startOf(day.AddDate(0, 0, 1), now.Location())
		switch comparison {
		case "<":
			r.Lt = &start
		case "<=":
			r.Lt = &end
		case ">":
			r.Gte = &end
		case ">=":
			r.Gte = &start
		default:
			r.Gte, r.Lt = &start, &end
		}
		return ok
	},
	spell: func(t time.Time) string { return t.Format(time.RFC3339Nano) },
}

var (
	namedDays   = map[string]string{"yesterday": "-1d", "today": "+0d", "tomorrow": "+1d"}
	relativeDay = regexp.MustCompile(`^([+-][0-9]{1,6})([dwmy])$`)
)

// parseDay returns a calendar day as its midnight in UTC, and reports whether the text is one. now is in the caller's zone.
func parseDay(now time.Time, text string) (time.Time, bool) {
	text = strings.ToLower(text)
	relative := relativeDay.FindStringSubmatch(cmp.Or(namedDays[text], text))
	if relative == nil {
		day, err := time.Parse(time.DateOnly, text)
		return day, err == nil && day.Year() > 0
	}
	n, _ := strconv.Atoi(relative[1])
	day := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, time.UTC)
	switch relative[2] {
	case "d":
		day = day.AddDate(0, 0, n)
	case "w":
		day = day.AddDate(0, 0, 7*n)
	case "m":
		day = addMonths(day, n)
	case "y":
		day = addMonths(day, 12*n)
	}
	return day, day.Year() > 0 && day.Year() <= 9999
}

// addMonths stops at the end of a shorter month, where AddDate would run into the next.
func addMonths(day time.Time, n int) time.Time {
	moved := day.AddDate(0, n, 0)
	if moved.Day() != day.Day() {
		return moved.AddDate(0, 0, -moved.Day())
	}
	return moved
}

// startOf returns the first instant of a day in a zone.
func startOf(day time.Time, zone *time.Location) time.Time {
	start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone)
	if start.Day() != day.Day() {
		_, start = start.ZoneBounds() // The clocks skipped midnight.
	}
	return start
}
