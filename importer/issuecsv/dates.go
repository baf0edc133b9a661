package issuecsv

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// DateOrder says how to read a date that is all numbers, such as 01/02/03.
type DateOrder string

// The orders of day, month and year.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
	YearFirst  DateOrder = "ymd"
)

// orders is a set of the orders in which dates may be written.
type orders uint8

const (
	dmy orders = 1 << iota
	mdy
	ymd
	anyOrder = dmy | mdy | ymd
)

var namedOrders = map[DateOrder]orders{DayFirst: dmy, MonthFirst: mdy, YearFirst: ymd}

var datePattern = regexp.MustCompile(`(?i)^(?:\pL{3,9},? )??` + // Tue
	`(\d{1,4}|\pL{3,}\.?)([-/. ]) ?(\d{1,2}|\d{0,2}[\pL\pM]+\.?)[-/., ] ?(\d{1,4})` + // May 14 2024
	`(?:(?:T|,? )(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([AP]M)?` + // 08:53:33
	` ?(Z|UTC|GMT)?(?:([-+]\d\d):?(\d\d)?)?(?: \(.*\))?)?$`) // GMT+0000 (GMT)

// stamp is a date as it was written, in parts.
type stamp struct {
	parts     [3]string
	separator string
	clock     time.Duration
	// zone is nil where the text names none.
	zone *time.Location
}

// splitDate reports whether text has the shape of a date, with or without a time.
func splitDate(text string) (stamp, bool) {
	if len(text) > 100 {
		return stamp{}, false
	}
	m := datePattern.FindStringSubmatch(strings.Join(strings.Fields(text), " "))
	if m == nil {
		return stamp{}, false
	}
	hour, minute, second := digits(m[5]), digits(m[6]), digits(m[7])
	if half := strings.ToUpper(m[9]); half == "PM" && hour < 12 {
		hour += 12
	} else if half == "AM" && hour == 12 {
		hour = 0
	}
	s := stamp{parts: [3]string{m[1], m[3], m[4]}, separator: m[2]}
	s.clock = time.Duration(hour*3600+minute*60+second)*time.Second + time.Duration(digits((m[8] + "000000000")[:9]))
	if m[10] != "" || m[11] != "" {
		offset := digits(strings.TrimLeft(m[11], "+-"))*3600 + digits(m[12])*60
		if strings.HasPrefix(m[11], "-") {
			offset = -offset
		}
		s.zone = time.FixedZone("", offset)
	}
	return s, hour < 24 && minute < 60 && second < 60
}

// digits returns 0 for anything but a number.
func digits(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

func isWord(s string) bool { return strings.Trim(s, "0123456789") != "" }

// open reports whether the spelling leaves the order open: no month's name and no long year settles it.
func (s stamp) open() bool {
	return !isWord(s.parts[0]) && !isWord(s.parts[1]) && len(s.parts[0]) <= 2
}

// read returns the day, at midnight UTC, that the parts name in one order.
func (s stamp) read(order orders) (time.Time, bool) {
	d, m, y := s.parts[0], s.parts[1], s.parts[2]
	switch order {
	case mdy:
		d, m = m, d
	case ymd:
		d, y = y, d
	}
	year, month, day := digits(y), monthOf(m), digits(d)
	if len(y) == 2 {
		year = 1969 + (year+31)%100
	}
	t := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	return t, !isWord(y) && (len(y) == 2 || len(y) == 4) && len(d) <= 2 && year > 0 && t.Month() == month && t.Day() == day
}

func monthOf(s string) time.Month {
	if !isWord(s) {
		return time.Month(digits(s))
	}
	s = strings.ToLower(strings.TrimSuffix(s, "."))
	for m := time.January; m <= time.December && len(s) >= 3; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), s) {
			return m
		}
	}
	return 0
}

// fits returns the orders in which the parts name a real day.
func (s stamp) fits() orders {
	tried := anyOrder
	switch {
	case isWord(s.parts[0]):
		tried = mdy
	case len(s.parts[0]) > 2:
		tried = ymd
	case isWord(s.parts[1]):
		tried = dmy
	case s.separator == ".", len(s.parts[0]) < 2, len(s.parts[1]) < 2:
		// Those who start with a short year write 25/09/22 or 25-09-22.
		tried = dmy | mdy
	}
	var fitting orders
	for order := dmy; order <= ymd; order <<= 1 {
		if _, ok := s.read(order); ok {
			fitting |= order & tried
		}
	}
	return fitting
}

// day returns the one day that the stamp can mean, given the orders that the rest of the file allows.
func (s stamp) day(allowed orders) (time.Time, error) {
	fitting := s.fits()
	switch {
	case fitting == 0 && (isWord(s.parts[0]) && monthOf(s.parts[0]) == 0 || isWord(s.parts[1]) && monthOf(s.parts[1]) == 0):
		return time.Time{}, errors.New("has a month that is not in English; set your profile's language to English and export again")
	case fitting == 0:
		return time.Time{}, errors.New("is not a day of the calendar")
	case s.open():
		fitting &= allowed
	}
	var day time.Time
	for order := dmy; order <= ymd; order <<= 1 {
		if fitting&order == 0 {
			continue
		}
		other, _ := s.read(order)
		if !day.IsZero() && !other.Equal(day) {
			const long = "2 January 2006"
			return day, fmt.Errorf("could be %s or %s; say which with --date-order dmy, mdy or ymd", day.Format(long), other.Format(long))
		}
		day = other
	}
	if fitting == 0 {
		return day, errors.New("has its day and month in another order than the other dates, or than --date-order")
	}
	return day, nil
}

// parseDate returns the time in the zone that the text names, or else in zone.
func parseDate(text string, allowed orders, zone *time.Location) (time.Time, error) {
	s, ok := splitDate(text)
	if !ok {
		if _, err := parseNumber(text, false); err == nil {
			return time.Time{}, errors.New("is a number, not a date; in the spreadsheet, format the column as a date and save again")
		}
		return time.Time{}, errors.New("is not a date such as 2025-09-22 09:26 or 22/Sep/25 9:26 AM, in English")
	}
	day, err := s.day(allowed)
	if err != nil {
		return time.Time{}, err
	}
	if s.zone != nil {
		zone = s.zone
	}
	t := day.Add(s.clock)
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), zone), nil
}

// parseDay returns the day as it was written, whatever the zone. The one exception is midnight in the
// user's zone written in another, which is how Linear exports a due date: 23:00 GMT for a day in London's summer.
func parseDay(text string, allowed orders, zone *time.Location) (string, error) {
	t, err := parseDate(text, allowed, time.UTC)
	if err != nil {
		return "", err
	}
	if local := t.In(zone); t.Location() != time.UTC && zone != time.UTC && local.Format(time.TimeOnly) == "00:00:00" {
		t = local
	}
	return t.Format(time.DateOnly), nil
}
