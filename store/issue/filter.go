package issue

import (
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/sprint"
)

// Filter matches an issue where every condition that it gives holds. A nil list is no condition; an empty one matches nothing.
type Filter struct {
	And             []*Filter
	Or              []*Filter
	Not             *Filter
	ID              *IDFilter
	Space           *IDFilter
	Project         *IDFilter
	ProjectArchived *bool
	Type            *IDFilter
	Status          *IDFilter
	StatusCategory  []catalog.Category
	Priority        []Priority
	Assignee        *IDFilter
	Reporter        *IDFilter
	Label           *IDFilter
	Parent          *IDFilter
	Ancestor        *IDFilter
	Sprint          *IDFilter
	SprintState     []sprint.State
	Estimate        *NumberFilter
	StartDate       *DateFilter
	DueDate         *DateFilter
	CreatedAt       *DateTimeFilter
	UpdatedAt       *DateTimeFilter
	StartedAt       *DateTimeFilter
	CompletedAt     *DateTimeFilter
	Link            *LinkFilter
	IsBlocked       *bool
	Text            *string
	CustomField     *CustomFieldFilter
	// Query is in the query language. Package language compiles it to the other conditions.
	Query *string
	// TextOrKey is a word of a query. It matches as Text does, and also the issue whose key or number it is.
	TextOrKey *string
	// Anywhere is a word of a search, which matches comments too.
	Anywhere *Word
}

// Word is a word or a quoted phrase that an issue's text must hold.
type Word struct {
	Text   string
	Phrase bool
}

// IDFilter matches what refers to any of some things, or to nothing.
type IDFilter struct {
	In      []string
	IsEmpty *bool
}

// Range matches values by comparison.
type Range[T any] struct{ Eq, Lt, Lte, Gt, Gte *T }

// NumberFilter matches numbers.
type NumberFilter struct {
	Range[float64]
	IsEmpty *bool
}

// DateTimeFilter matches instants.
type DateTimeFilter struct {
	Range[time.Time]
	IsEmpty *bool
}

// DateFilter matches days.
type DateFilter struct {
	Range[store.Date]
	IsEmpty *bool
}

// TextFilter matches text exactly, or a part of it in any letter case.
type TextFilter struct{ Eq, Contains *string }

// LinkFilter matches an issue with any link for which all of its conditions hold.
type LinkFilter struct {
	Type      *IDFilter
	Direction *LinkDirection
	// Issue matches the issue at the other end.
	Issue *Filter
}

// LinkDirection says which end a link is seen from.
type LinkDirection string

// The source sees a link outward, and the target inward.
const (
	Outward LinkDirection = "OUTWARD"
	Inward  LinkDirection = "INWARD"
)

// CustomFieldFilter matches the value of one custom field. A field that is disabled in an issue's project is empty there.
type CustomFieldFilter struct {
	FieldID string
	IsEmpty *bool
	Text    *TextFilter
	Number  *NumberFilter
	Date    *DateFilter
	Option  *IDFilter
	User    *IDFilter
}
