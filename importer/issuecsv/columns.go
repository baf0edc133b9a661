package issuecsv

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// role is what a column says about an issue.
type role int

const (
	unused role = iota
	key
	id
	project
	title
	description
	issueType
	status
	category
	priority
	assignee
	assigneeID
	assigneeEmail
	reporter
	reporterID
	reporterEmail
	creator
	creatorID
	labels
	start
	due
	estimate
	sprint
	sprintNumber
	sprintGoal
	sprintState
	sprintStart
	sprintEnd
	rank
	created
	updated
	startedAt
	completedAt
	parentKey
	parentID
	epic
	outward
	inward
	comments
	custom
	roleCount
)

// meaning is what a format makes of a header.
type meaning struct {
	role role
	// name is the link type's or the custom field's.
	name string
	// wording is how a link reads from the row's end, where the header says.
	wording string
	// kind is the custom field's, where the header settles it.
	kind Kind
	// moment says that the values are instants, of which Docket keeps the day in the user's zone.
	moment bool
	// implies is the status category that a value here hints at.
	implies string
}

// column is one header and all the positions that repeat it.
type column struct {
	meaning
	header    string
	positions []int
	seen      observed
}

// format is one product's way of exporting.
type format struct {
	name string
	// names holds the fixed headers, folded.
	names map[string]meaning
	// bracketed reads a header such as "Custom field (Team)" from its folded start and the name in its brackets.
	bracketed func(start, name string) meaning
	// recognises tells this format's header from a title row and from the other formats' headers.
	recognises func(l *layout) bool
	// guarded says that an apostrophe comes before text that looks like a formula.
	guarded bool
	// ragged says that rows may be shorter than the header.
	ragged bool
	// exact says that names are to be taken as they are, not tidied.
	exact bool
	// split and comments read a cell that holds several values, and a cell of comments.
	split    func(cell string) ([]string, error)
	comments func(r *row, c *column, cell string) []Comment
}

var bracketedHeader = regexp.MustCompile(`(?s)^([^(（]+)[(（](.+)[)）]$`)

func (f *format) meaningOf(header string) meaning {
	if m, ok := f.names[fold(header)]; ok {
		return m
	}
	if parts := bracketedHeader.FindStringSubmatch(header); parts != nil && f.bracketed != nil {
		return f.bracketed(fold(parts[1]), f.tidy(parts[2]))
	}
	return meaning{}
}

// tidy gives names that look the same one spelling.
func (f *format) tidy(name string) string {
	if f.exact {
		return strings.TrimSpace(name)
	}
	return strings.Join(strings.Fields(norm.NFC.String(name)), " ")
}

// fold is for looking a word up, whatever its letter case and spacing.
func fold(s string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(s)), " "))
}

// layout is a header row as one format reads it.
type layout struct {
	*format
	headers []string
	columns []*column
	byRole  [roleCount][]*column
}

func newLayout(f *format, cells []string) *layout {
	l := &layout{format: f}
	// Two spellings of one custom field's header are one column, and so are all repeats of any header.
	type identity struct {
		role role
		name string
	}
	known := map[identity]*column{}
	for position, cell := range cells {
		header := strings.TrimSpace(cell)
		l.headers = append(l.headers, header)
		m := f.meaningOf(header)
		same := identity{m.role, fold(header)}
		if m.role == custom {
			same.name = strings.ToLower(m.name)
		}
		c := known[same]
		if c == nil {
			c = &column{meaning: m, header: header, seen: observed{orders: anyOrder}}
			known[same] = c
			l.columns = append(l.columns, c)
			l.byRole[m.role] = append(l.byRole[m.role], c)
		}
		c.positions = append(c.positions, position)
	}
	return l
}

// count returns how many of the roles have a column.
func (l *layout) count(roles ...role) int {
	n := 0
	for _, r := range roles {
		if len(l.byRole[r]) > 0 {
			n++
		}
	}
	return n
}

// filled returns a column of one of the roles that holds a value in some row, or nil.
func (l *layout) filled(roles ...role) *column {
	for _, r := range roles {
		for _, c := range l.byRole[r] {
			if c.seen.count > 0 {
				return c
			}
		}
	}
	return nil
}
