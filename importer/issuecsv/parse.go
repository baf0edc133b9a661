package issuecsv

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/docket/docket/store"
)

var (
	keyPattern = regexp.MustCompile(`^([\pL\pN_]+)-0*([1-9]\d{0,8})$`)
	// idPattern takes a number, even as a data frame saves it (10042.0), a UUID, or an id made up by hand.
	idPattern = regexp.MustCompile(`^(?:(\d+)[.,]0+|([\w-]{1,64}))$`)
)

// record reads the row. twins counts the rows so far that had neither key nor id, by their content.
func (r *row) record(twins map[string]int) (*Record, error) {
	rec := &Record{Row: r.number}
	r.readTitle(rec)
	rec.Description = r.text(r.first(description))
	rec.Project = r.name(r.first(project))
	rec.Type = r.name(r.first(issueType))
	rec.Rank = r.name(r.first(rank))
	rec.Created = r.instant(r.first(created))
	rec.Updated = r.instant(r.first(updated))
	rec.StartedAt, rec.CompletedAt = r.instant(r.first(startedAt)), r.instant(r.first(completedAt))
	rec.Start, rec.Due = r.day(r.first(start)), r.day(r.first(due))
	rec.Estimate = r.float(r.first(estimate))
	if c, _ := r.first(estimate); c != nil && *rec.Estimate < 0 {
		r.fail(c, "an estimate cannot be negative")
	}
	for _, c := range r.layout.byRole[labels] {
		if rec.Labels = append(rec.Labels, r.names(c)...); len(rec.Labels) > store.MaxBatch {
			r.fail(c, "has %d labels, and the limit is %d", len(rec.Labels), store.MaxBatch)
		}
	}
	r.readIdentity(rec, twins)
	r.readPeople(rec)
	r.readSprint(rec)
	r.readRelations(rec)
	r.readComments(rec)
	r.readValues(rec)
	r.readStatus(rec)
	r.readPriority(rec)
	if r.err != nil {
		return nil, r.err
	}
	return rec, nil
}

func (r *row) readTitle(rec *Record) {
	c, cell := r.first(title)
	if c == nil {
		r.fail(r.layout.byRole[title][0], "is empty, and an issue needs a title; delete the row if it is no issue")
	}
	rec.Title = r.limited(c, strings.TrimSpace(cell), store.MaxName)
}

func (r *row) readIdentity(rec *Record, twins map[string]int) {
	if c, cell := r.first(key); c != nil {
		if rec.Key, rec.Prefix, rec.Number = parseKey(cell); rec.Key == "" {
			r.check(c, cell, errors.New("is not an issue key such as WEB-12"))
		}
	}
	rec.ID = r.reference(r.first(id))
	if rec.Key != "" || rec.ID != "" {
		return
	}
	// A total or a footnote below the table has a title and little else.
	marks := []role{key, id, status, issueType, created}
	if c, _ := r.first(marks...); c == nil && r.layout.filled(marks...) != nil {
		r.fail(r.layout.filled(marks...), "is empty, unlike in other rows; delete the row if it is no issue, such as a total")
	}
	// The wall clock, so that another --time-zone makes no other issue.
	content := rec.Created.In(r.zone).Format(time.DateTime)
	if rec.Created.IsZero() {
		content = strings.Join(strings.Fields(rec.Description), " ")
	}
	sum := sha256.Sum256([]byte(fold(rec.Title) + "\x00" + content))
	digest := fmt.Sprintf("%x", sum[:12])
	twins[digest]++
	rec.ID = fmt.Sprint(digest, "#", twins[digest])
}

// parseKey returns zeros for anything but a key.
func parseKey(cell string) (key, prefix string, number int) {
	m := keyPattern.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(cell)))
	if m == nil || len(m[1]) > store.MaxName {
		return "", "", 0
	}
	key = m[1] + "-" + m[2]
	return key, key[:len(m[1])], digits(m[2])
}

// reference reads the key or the id of an issue.
func (r *row) reference(c *column, cell string) string {
	if key, _, _ := parseKey(cell); key != "" || c == nil {
		return key
	}
	if m := idPattern.FindStringSubmatch(strings.TrimSpace(cell)); m != nil {
		return strings.Clone(strings.ToLower(m[1] + m[2]))
	}
	// Some exports give an epic by its name, which counts as an issue outside the file.
	if c.role != epic {
		r.check(c, cell, errors.New("is not an issue's key or id; if a spreadsheet reformatted the column, format it as text"))
	}
	return r.name(c, cell)
}

func (r *row) readPeople(rec *Record) {
	read := func(name, id, email role) Person {
		c, _ := r.first(name, id)
		_, nameCell := r.first(name)
		_, idCell := r.first(id)
		_, emailCell := r.first(email)
		if c == nil {
			return Person{}
		}
		return r.person(c, nameCell, idCell, emailCell)
	}
	rec.Assignee = read(assignee, assigneeID, assigneeEmail)
	if r.layout.filled(reporter, reporterID) != nil {
		rec.Reporter = read(reporter, reporterID, reporterEmail)
	} else {
		rec.Reporter = read(creator, creatorID, reporterEmail)
	}
}

func (r *row) readSprint(rec *Record) {
	name := r.name(r.first(sprint))
	if number := r.name(r.first(sprintNumber)); number != "" {
		name = cmp.Or(name, "Cycle "+strings.TrimSuffix(number, ".0"))
	}
	if name == "" {
		return
	}
	rec.Sprint = Sprint{
		Name:  name,
		Goal:  r.text(r.first(sprintGoal)),
		Start: r.day(r.first(sprintStart)),
		End:   r.day(r.first(sprintEnd)),
	}
	if c, cell := r.first(sprintState); c != nil {
		if rec.Sprint.State = sprintStates[fold(cell)]; rec.Sprint.State == "" {
			r.check(c, cell, errors.New("is not PLANNED, ACTIVE or COMPLETED"))
		}
	}
	if c, _ := r.first(sprintEnd); c != nil && rec.Sprint.End < rec.Sprint.Start {
		r.fail(c, "the sprint ends before it starts")
	}
}

func (r *row) readRelations(rec *Record) {
	if r.layout.filled(key) != nil {
		rec.Parent = r.reference(r.first(parentKey, parentID, epic))
	} else {
		rec.Parent = r.reference(r.first(parentID, parentKey, epic))
	}
	for _, c := range slices.Concat(r.layout.byRole[outward], r.layout.byRole[inward]) {
		for _, list := range r.names(c) {
			for other := range strings.SplitSeq(list, ",") {
				if present(other) {
					rec.Links = append(rec.Links, Link{Type: r.name(c, c.name), Inward: c.role == inward, Other: r.reference(c, other)})
				}
			}
		}
	}
}

func (r *row) readComments(rec *Record) {
	for _, c := range r.layout.byRole[comments] {
		for _, cell := range r.texts(c) {
			for _, comment := range r.layout.comments(r, c, cell) {
				if present(r.text(c, comment.Body)) {
					rec.Comments = append(rec.Comments, comment)
				}
			}
		}
	}
}

func (r *row) readValues(rec *Record) {
	for _, c := range r.layout.byRole[custom] {
		cells := r.texts(c)
		if len(cells) == 0 {
			continue
		}
		v := Value{Field: Field{Name: r.name(c, c.name), Kind: c.kind}}
		if len(cells) > 1 && c.kind != Text && c.kind != MultiSelect {
			r.fail(c, "has %d values, and the field holds one", len(cells))
		}
		switch cell := cells[0]; c.kind {
		case Text:
			v.Texts = []string{r.text(c, strings.Join(cells, "\n"))}
		case Number:
			v.Texts, v.Number = []string{strings.TrimSpace(cell)}, *r.float(c, cell)
		case Date:
			v.Texts = []string{r.day(c, cell)}
		case SingleSelect:
			v.Texts = []string{r.name(c, cell)}
		case MultiSelect:
			v.Texts = r.names(c)
		case User:
			v.Person = docketPerson(r, c, cell)
		}
		rec.Values = append(rec.Values, v)
	}
}

// readStatus takes the category from its column, or from the status's name, or from the dates that the issue has.
func (r *row) readStatus(rec *Record) {
	rec.Status = r.name(r.first(status))
	_, given := r.first(category)
	rec.Category = cmp.Or(categories[fold(given)], categories[fold(rec.Status)])
	if rec.Category != "" {
		return
	}
	for _, c := range r.layout.byRole[custom] {
		if slices.Index(categoryOrder, c.implies) > slices.Index(categoryOrder, rec.Category) && len(r.texts(c)) > 0 {
			rec.Category = c.implies
		}
	}
}

func (r *row) readPriority(rec *Record) {
	name := r.name(r.first(priority))
	if rec.Priority = priorities[fold(name)]; rec.Priority == "" && name != "" {
		rec.Values = append(rec.Values, Value{Field: otherPriority, Texts: []string{name}})
	}
}
