package issuecsv

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// docketColumns are the fixed columns of Docket's export. The reader and the writer both work from this table.
var docketColumns = []struct {
	header string
	role   role
	cell   func(r *Record) string
}{
	{"Key", key, func(r *Record) string { return r.Key }},
	{"Title", title, func(r *Record) string { return r.Title }},
	{"Type", issueType, func(r *Record) string { return r.Type }},
	{"Status", status, func(r *Record) string { return r.Status }},
	{"Status category", category, func(r *Record) string { return r.Category }},
	{"Priority", priority, func(r *Record) string { return r.Priority }},
	{"Assignee", assignee, func(r *Record) string { return r.Assignee.Name }},
	{"Reporter", reporter, func(r *Record) string { return r.Reporter.Name }},
	{"Labels", labels, func(r *Record) string { return joinList(r.Labels) }},
	{"Due date", due, func(r *Record) string { return r.Due }},
	{"Estimate", estimate, func(r *Record) string { return formatNumber(r.Estimate) }},
	{"Sprint", sprint, func(r *Record) string { return r.Sprint.Name }},
	{"Parent", parentKey, func(r *Record) string { return r.Parent }},
	{"Created", created, func(r *Record) string { return formatInstant(r.Created) }},
	{"Updated", updated, func(r *Record) string { return formatInstant(r.Updated) }},
	{"Description", description, func(r *Record) string { return r.Description }},
	{"Project", project, func(r *Record) string { return r.Project }},
	{"Sprint state", sprintState, func(r *Record) string { return r.Sprint.State }},
	{"Sprint start", sprintStart, func(r *Record) string { return r.Sprint.Start }},
	{"Sprint end", sprintEnd, func(r *Record) string { return r.Sprint.End }},
	{"Sprint goal", sprintGoal, func(r *Record) string { return r.Sprint.Goal }},
	{"Assignee id", assigneeID, func(r *Record) string { return r.Assignee.Subject }},
	{"Assignee email", assigneeEmail, func(r *Record) string { return r.Assignee.Email }},
	{"Reporter id", reporterID, func(r *Record) string { return r.Reporter.Subject }},
	{"Reporter email", reporterEmail, func(r *Record) string { return r.Reporter.Email }},
	{"Docket id", id, func(r *Record) string { return r.ID }},
	{"Start date", start, func(r *Record) string { return r.Start }},
	{"Started", startedAt, func(r *Record) string { return formatInstant(r.StartedAt) }},
	{"Completed", completedAt, func(r *Record) string { return formatInstant(r.CompletedAt) }},
}

// The headers that come after the fixed ones. All but the last have a name in brackets.
const (
	outwardHeader  = "Outward link"
	inwardHeader   = "Inward link"
	commentsHeader = "Comments"
)

var fieldHeaders = map[Kind]string{
	Text:         "Text field",
	Number:       "Number field",
	Date:         "Date field",
	SingleSelect: "Select field",
	MultiSelect:  "Multi-select field",
	User:         "User field",
}

var docket = &format{
	name:       "Docket",
	names:      docketNames(),
	bracketed:  docketBracketed,
	recognises: func(l *layout) bool { return l.count(title) == 1 && l.count(key, id) > 0 },
	guarded:    true,
	exact:      true,
	split:      splitList,
	comments:   docketComments,
}

func docketNames() map[string]meaning {
	names := map[string]meaning{fold(commentsHeader): {role: comments}}
	for _, c := range docketColumns {
		names[fold(c.header)] = meaning{role: c.role}
	}
	return names
}

func docketBracketed(start, name string) meaning {
	switch {
	case name == "":
		return meaning{}
	case start == fold(outwardHeader):
		return docketLink(outward, name)
	case start == fold(inwardHeader):
		return docketLink(inward, name)
	}
	for kind, header := range fieldHeaders {
		if start == fold(header) {
			return meaning{role: custom, name: name, kind: kind}
		}
	}
	return meaning{}
}

// docketLink reads the list: name, wording.
func docketLink(direction role, list string) meaning {
	parts, err := splitList(list)
	if err != nil {
		return meaning{}
	}
	parts = append(parts, "")
	return meaning{role: direction, name: strings.TrimSpace(parts[0]), wording: strings.TrimSpace(parts[1])}
}

// docketComments reads a JSON list. One cell for them all keeps the table as narrow for 5,000 comments as for one.
func docketComments(r *row, c *column, cell string) []Comment {
	var list []Comment
	if json.Unmarshal([]byte(cell), &list) != nil {
		r.fail(c, "is not the JSON list that the export wrote; a spreadsheet may have cut it short")
	}
	for i, comment := range list {
		list[i].Author = r.person(c, comment.Author.Name, comment.Author.Subject, comment.Author.Email)
	}
	return list
}

// docketPerson reads the list: name, id, email.
func docketPerson(r *row, c *column, cell string) Person {
	parts, err := splitList(cell)
	r.check(c, cell, err)
	parts = append(parts, "", "", "")
	p := r.person(c, parts[0], parts[1], parts[2])
	if p.Subject == "" {
		r.check(c, cell, errors.New("names nobody"))
	}
	return p
}

// joinList writes several values as a CSV row of their own, with a space after each comma.
func joinList(values []string) string {
	quoted := make([]string, len(values))
	for i, v := range values {
		if quoted[i] = v; strings.ContainsAny(v, ",\"\r\n") {
			quoted[i] = `"` + strings.ReplaceAll(v, `"`, `""`) + `"`
		}
	}
	return strings.Join(quoted, ", ")
}

func splitList(cell string) ([]string, error) {
	if !strings.Contains(cell, `"`) {
		return strings.Split(cell, ","), nil
	}
	r := csv.NewReader(strings.NewReader(strings.ReplaceAll(strings.TrimSpace(cell), "\r\n", "\r\r\n")))
	r.TrimLeadingSpace = true
	lines, err := r.ReadAll()
	if err != nil || len(lines) != 1 {
		return nil, errors.New(`is not a list such as: bug, "ready, maybe"`)
	}
	return lines[0], nil
}

func formatNumber(n *float64) string {
	if n == nil {
		return ""
	}
	return strconv.FormatFloat(*n, 'f', -1, 64)
}

func formatInstant(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339Nano)
}

// risky reports whether a spreadsheet might run the text as a formula. It looks past
// apostrophes, so that text which already starts like a guarded one comes back as it was.
func risky(text string) bool {
	text = strings.TrimLeft(text, "'")
	if strings.HasPrefix(text, "\t") || strings.HasPrefix(text, "\r") {
		return true
	}
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(text))
	return strings.ContainsRune("-@－＠", first) || unicode.Is(unicode.Sm, first)
}

func guard(text string) string {
	if risky(text) {
		return "'" + text
	}
	return text
}

func unguard(cell string) string {
	if rest, ok := strings.CutPrefix(cell, "'"); ok && risky(rest) {
		return rest
	}
	return cell
}
