// Package issuecsv reads the CSV exports of Jira, Linear and Docket as one kind of record, and writes Docket's.
// It never touches the database.
package issuecsv

import (
	"cmp"
	"fmt"
	"time"
)

// Record is one issue. Whatever the file does not say is left zero.
type Record struct {
	// Row is the number that a spreadsheet shows beside it.
	Row int

	// Key, such as WEB-12, is Prefix and Number joined. ID is the source's other name for the issue.
	// At least one of Key and ID is set: a row with neither gets an ID made from its content.
	Key    string
	Prefix string
	Number int
	ID     string

	// Project is the name of the project or team that held the issue.
	Project     string
	Title       string
	Description string
	Type        string
	Status      string
	// Category and Priority are values of the GraphQL enums StatusCategory and Priority.
	Category string
	Priority string
	Assignee Person
	Reporter Person
	Labels   []string
	// Start and Due are days such as 2027-01-31.
	Start, Due string
	Estimate   *float64
	Sprint     Sprint
	// Rank orders the records bytewise.
	Rank                   string
	Created                time.Time
	Updated                time.Time
	StartedAt, CompletedAt time.Time

	// Parent is the Key or the ID of another issue, which need not be in the file.
	Parent   string
	Links    []Link
	Comments []Comment
	Values   []Value
}

// Ref is what the issue is known by from one import to the next.
func (r *Record) Ref() string { return cmp.Or(r.Key, r.ID) }

// Person is nobody where Subject is empty.
type Person struct {
	// Subject is the source's account id, or else the name.
	Subject string `json:"id"`
	Name    string `json:"name"`
	Email   string `json:"email,omitempty"`
}

// Sprint is none where Name is empty.
type Sprint struct {
	Name string
	Goal string
	// State is a value of the GraphQL enum SprintState.
	State string
	// Start and End are days.
	Start string
	End   string
}

// Link joins the record to another issue.
type Link struct {
	Type string
	// Inward says that the other issue is the link's source.
	Inward bool
	// Other is a Key or an ID, which need not be in the file.
	Other string
}

// LinkType has a name, and the words that its links read with from each end.
type LinkType struct{ Name, Outward, Inward string }

// Comment has a zero Author, Created or Edited where the file gives none.
type Comment struct {
	Author  Person    `json:"author,omitzero"`
	Created time.Time `json:"created,omitzero"`
	Edited  time.Time `json:"edited,omitzero"`
	Body    string    `json:"body"`
}

// Kind is a value of the GraphQL enum CustomFieldType.
type Kind string

// The kinds of custom field.
const (
	Text         Kind = "TEXT"
	Number       Kind = "NUMBER"
	Date         Kind = "DATE"
	SingleSelect Kind = "SINGLE_SELECT"
	MultiSelect  Kind = "MULTI_SELECT"
	User         Kind = "USER"
)

// Field is a custom field.
type Field struct {
	Name string
	Kind Kind
}

// Value is what a record holds in one custom field.
type Value struct {
	Field
	// Texts is the text, the day or the options' names. A number has its spelling here too.
	Texts  []string
	Number float64
	Person Person
}

// Error says where a file is wrong, and why.
type Error struct {
	Row int
	// Column is empty where the fault is the whole row's.
	Column string
	Cause  string
}

func (e *Error) Error() string {
	if e.Column == "" {
		return fmt.Sprintf("row %d: %s", e.Row, e.Cause)
	}
	return fmt.Sprintf("row %d, column %q: %s", e.Row, e.Column, e.Cause)
}
