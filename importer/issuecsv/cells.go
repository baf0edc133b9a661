package issuecsv

import (
	"cmp"
	"net/mail"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/docket/docket/store"
)

const nulCause = "holds a NUL character, which cannot be stored"

// row reads values out of cells. It keeps the first fault that it meets, so that its callers need not check each step.
type row struct {
	*File
	number int
	cells  []string
	// unended says that the file ends in this row, with no line break.
	unended bool
	err     error
}

func (r *row) fail(c *column, format string, args ...any) {
	if r.err == nil {
		r.err = blame(r.number, c, format, args...)
	}
}

// check blames a cell for err, which says what the cell is or is not.
func (r *row) check(c *column, cell string, err error) {
	if err != nil {
		r.fail(c, "%.60q %v", cell, err)
	}
}

// texts returns a column's cells that are not blank.
func (r *row) texts(c *column) []string {
	var texts []string
	for _, position := range c.positions {
		if position >= len(r.cells) {
			break
		}
		cell := r.cells[position]
		if r.layout.guarded {
			cell = unguard(cell)
		}
		if present(cell) || cell != "" && r.layout.exact && (c.role == description || c.kind == Text) {
			texts = append(texts, cell)
		}
	}
	return texts
}

// first returns the first of the roles' columns that has a value here, and its last
// value: of the sprints that Jira lists for an issue, the last is the one that holds it.
func (r *row) first(roles ...role) (*column, string) {
	for _, role := range roles {
		for _, c := range r.layout.byRole[role] {
			if texts := r.texts(c); len(texts) > 0 {
				return c, texts[len(texts)-1]
			}
		}
	}
	return nil, ""
}

func (r *row) limited(c *column, text string, limit int) string {
	if n := utf8.RuneCountInString(text); n > limit {
		r.fail(c, "has %d characters, and the limit is %d", n, limit)
	}
	// JSON can spell one that the survey did not see.
	if strings.ContainsRune(text, 0) {
		r.fail(c, nulCause)
	}
	return text
}

func (r *row) text(c *column, cell string) string { return r.limited(c, cell, store.MaxText) }

// name is cloned because callers keep names, and a cell shares its memory with the whole row.
func (r *row) name(c *column, cell string) string {
	return strings.Clone(r.limited(c, r.layout.tidy(cell), store.MaxName))
}

// names returns all the values of a column, each once.
func (r *row) names(c *column) []string {
	var names []string
	seen := map[string]bool{"": true}
	for _, cell := range r.texts(c) {
		parts, err := r.layout.split(cell)
		r.check(c, cell, err)
		for _, part := range parts {
			name := r.name(c, part)
			if lower := strings.ToLower(name); !seen[lower] {
				seen[lower] = true
				names = append(names, name)
			}
		}
	}
	return names
}

func (r *row) instant(c *column, cell string) time.Time {
	if c == nil {
		return time.Time{}
	}
	t, err := parseDate(cell, c.seen.orders, r.zone)
	r.check(c, cell, err)
	return t.UTC()
}

func (r *row) day(c *column, cell string) string {
	if c == nil {
		return ""
	}
	if c.moment {
		return r.instant(c, cell).In(r.zone).Format(time.DateOnly)
	}
	day, err := parseDay(cell, c.seen.orders, r.zone)
	r.check(c, cell, err)
	return day
}

func (r *row) float(c *column, cell string) *float64 {
	if c == nil {
		return nil
	}
	n, err := parseNumber(cell, r.dialect.separator == ';')
	r.check(c, cell, err)
	return &n
}

// person takes a name that may also be an account id or an address, with whatever else the row says.
func (r *row) person(c *column, name, id, email string) Person {
	name, id = r.name(c, name), r.name(c, id)
	if id == "" && r.people.names[name] != "" {
		id, name = name, ""
	}
	if name == "" && id == "" || id == "" && strings.EqualFold(name, "unassigned") {
		return Person{}
	}
	p := Person{Subject: cmp.Or(id, r.people.ids[name], name), Name: cmp.Or(name, r.people.names[id], id), Email: r.name(c, email)}
	if p.Email == "" && !r.layout.exact && strings.Contains(p.Name, "@") {
		if address, err := mail.ParseAddress(p.Name); err == nil {
			p.Email = address.Address
		}
	}
	return p
}
