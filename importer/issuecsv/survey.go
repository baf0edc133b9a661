package issuecsv

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A custom field becomes a select where a few short values come up again and again.
const (
	maxSelectOptions      = 50
	maxMultiSelectOptions = 250
	maxOptionLength       = 60
)

// observed is what the survey saw in a column.
type observed struct {
	count int
	// orders holds the orders in which all of its dates can be read.
	orders orders
	// The rest is kept only for a custom field whose header does not give its kind.
	numbers, days int
	several       bool
	prose         bool
	distinct      map[string]bool
}

func (f *File) survey(order DateOrder) error {
	header := &row{File: f, number: f.headerRow, cells: f.layout.headers}
	if err := header.checkText(); err != nil {
		return err
	}
	f.people = directory{names: map[string]string{}, ids: map[string]string{}}
	ragged := f.layout.ragged
	for r, err := range f.rows() {
		if err != nil {
			return err
		}
		if err := r.checkText(); err != nil {
			return err
		}
		// A later import of the whole file would not mend the issue, so half a row must not pass for one.
		short := len(r.cells) < len(f.layout.headers)
		if short && r.unended && !ragged && f.rowCount > 0 {
			return f.errorAt(r.number, len(r.cells)-1, "ends the file before the row's other cells; the file may be cut short. If it is whole, end it with a line break")
		}
		ragged = ragged || short
		f.rowCount++
		f.people.learn(r)
		for _, c := range f.layout.columns {
			c.observe(r.texts(c))
		}
	}
	f.settle(order)
	return nil
}

// checkText refuses what would otherwise be stored garbled, or not at all.
func (r *row) checkText() error {
	for position, cell := range r.cells {
		switch {
		case !utf8.ValidString(cell):
			return r.errorAt(r.number, position, `is not UTF-8 text; save the file as "CSV UTF-8"`)
		case strings.ContainsRune(cell, 0):
			return r.errorAt(r.number, position, nulCause)
		case position >= len(r.layout.headers) && present(cell):
			return r.errorAt(r.number, position, "lies past the last header; a cell that holds the separator must be in quotes")
		}
	}
	return nil
}

func (c *column) observe(cells []string) {
	c.seen.several = c.seen.several || len(cells) > 1
	for _, cell := range cells {
		c.seen.count++
		switch {
		case c.role == custom && c.kind == "":
			c.seen.sample(strings.TrimSpace(cell))
		case c.role == comments:
			date, _, _ := strings.Cut(cell, ";")
			c.seen.date(date)
		case c.holdsDates():
			c.seen.date(cell)
		}
	}
}

func (c *column) holdsDates() bool {
	return c.kind == Date || slices.Contains([]role{created, updated, startedAt, completedAt, start, due, sprintStart, sprintEnd}, c.role)
}

// date narrows the orders by one date. One that fits none of them is refused later, in its turn.
func (o *observed) date(text string) (stamp, bool) {
	s, ok := splitDate(text)
	if !ok {
		return s, false
	}
	fitting := s.fits()
	if s.open() {
		fitting &= o.orders
		if fitting != 0 {
			o.orders = fitting
		}
	}
	return s, fitting != 0
}

func (o *observed) sample(text string) {
	if quantity.MatchString(text) {
		o.numbers++
	}
	// A time of day would be lost in a date field, and 1.2.10 is a version.
	if s, ok := o.date(text); ok && s.clock == 0 && (s.separator != "." || len(s.parts[2]) == 4) {
		o.days++
	}
	o.prose = o.prose || len(o.distinct) > maxMultiSelectOptions ||
		utf8.RuneCountInString(text) > maxOptionLength || strings.ContainsAny(text, "\r\n")
	if !o.prose {
		if o.distinct == nil {
			o.distinct = map[string]bool{}
		}
		o.distinct[strings.Clone(text)] = true
	}
}

func (o *observed) kind() Kind {
	switch {
	case o.several && !o.prose:
		return MultiSelect
	case o.several:
		return Text
	case o.numbers == o.count:
		return Number
	case o.days == o.count:
		return Date
	case !o.prose && len(o.distinct) <= maxSelectOptions && o.count >= 2*len(o.distinct):
		return SingleSelect
	default:
		return Text
	}
}

// settle draws the survey's conclusions.
func (f *File) settle(order DateOrder) {
	shared := anyOrder
	for _, c := range f.layout.columns {
		if c.role == custom && c.kind == "" {
			c.kind = c.seen.kind()
		}
		if c.holdsDates() {
			shared &= c.seen.orders
		}
		// Whoever created an issue stands in for its reporter only where the file names none.
		if (c.role == creator || c.role == creatorID) && f.layout.filled(reporter, reporterID) != nil {
			c.role = unused
		}
	}
	// One column's dates settle another's, unless the file mixes orders.
	for _, c := range f.layout.columns {
		if given, ok := namedOrders[order]; ok {
			c.seen.orders = given
		} else if c.seen.orders&shared != 0 {
			c.seen.orders &= shared
		}
	}
}

// directory pairs account ids with names, because Jira names a comment's author by id alone.
type directory struct {
	names map[string]string
	// ids has an empty id for a name that two accounts share.
	ids map[string]string
}

func (d directory) learn(r *row) {
	for name, id := range map[role]role{assignee: assigneeID, reporter: reporterID, creator: creatorID} {
		_, name := r.first(name)
		_, id := r.first(id)
		name, id = r.layout.tidy(name), strings.TrimSpace(id)
		if name == "" || id == "" || d.names[id] != "" {
			continue
		}
		name, id = strings.Clone(name), strings.Clone(id)
		d.names[id] = name
		if _, taken := d.ids[name]; taken {
			id = ""
		}
		d.ids[name] = id
	}
}
