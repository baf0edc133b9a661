// Package sprint holds a project's sprints. Completing or deleting one moves issues, and is in package admin.
package sprint

import (
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/project"
)

// State says how far a sprint has come.
type State string

// The states that a sprint goes through.
const (
	Planned   State = "PLANNED"
	Active    State = "ACTIVE"
	Completed State = "COMPLETED"
)

// Sprint is a stretch of time with the issues planned for it.
type Sprint struct {
	bun.BaseModel `bun:"table:sprint"`
	store.Entry
	ProjectID store.ID
	Name      string
	Goal      *string
	State     State
	StartDate *store.Date
	EndDate   *store.Date
	// StartedAt and CompletedAt are when that really happened, where it is known.
	StartedAt, CompletedAt *time.Time
}

// Sprints belong to their projects, oldest first.
var Sprints = store.NewCached[Sprint]("sprint", func(q *bun.SelectQuery) *bun.SelectQuery { return q.Order("id") }).
	OwnedBy(func(s *Sprint) store.ID { return s.ProjectID })

// Open refuses a completed sprint as the value of an input field.
func (s *Sprint) Open(field string) error {
	if s.State == Completed {
		return fault.Invalid(field, "The sprint %q is completed.", s.Name)
	}
	return nil
}

func (s *Sprint) checkDates() error {
	if s.StartDate != nil && s.EndDate != nil && *s.EndDate < *s.StartDate {
		return fault.Invalid("endDate", "The sprint would end on %s, before it starts on %s.", *s.EndDate, *s.StartDate)
	}
	return nil
}

// CreateInput describes a new sprint.
type CreateInput struct {
	ProjectID string
	Name      string
	Goal      *string
	StartDate *store.Date
	EndDate   *store.Date
}

// Create plans a sprint. It needs MEMBER.
func Create(ctx context.Context, tx *store.Tx, in CreateInput) (*Sprint, error) {
	p, err := project.EditAs(ctx, tx, "projectId", in.ProjectID, access.Member, change.NamesOnly)
	if err != nil {
		return nil, err
	}
	var check store.Check
	s := &Sprint{
		Entry: store.Entry{ID: store.NewID(), SpaceID: p.SpaceID}, ProjectID: p.ID, State: Planned,
		Name: check.Name("name", in.Name), Goal: check.OptionalText("goal", in.Goal, store.MaxText),
		StartDate: in.StartDate, EndDate: in.EndDate,
	}
	check.Fail(s.checkDates())
	store.Insert(tx, s)
	return s, check.Err
}

// UpdateInput holds what is to change in a sprint.
type UpdateInput struct {
	ID        string
	Name      *string
	Goal      graphql.Omittable[*string]
	StartDate graphql.Omittable[*store.Date]
	EndDate   graphql.Omittable[*store.Date]
}

// Update changes a sprint. It needs MEMBER.
func Update(ctx context.Context, tx *store.Tx, in UpdateInput) (*Sprint, error) {
	s, _, err := project.EditPart(ctx, tx, Sprints, in.ID, access.Member, change.NamesOnly)
	if err != nil {
		return nil, err
	}
	var check store.Check
	check.PatchName("name", &s.Name, in.Name)
	check.PatchText("goal", &s.Goal, in.Goal, store.MaxText)
	if in.StartDate.IsSet() {
		s.StartDate = in.StartDate.Value()
	}
	if in.EndDate.IsSet() {
		s.EndDate = in.EndDate.Value()
	}
	check.Fail(s.checkDates())
	Save(tx, s)
	return s, check.Err
}

// Start makes a planned sprint its project's one active sprint. It needs MEMBER.
func Start(ctx context.Context, tx *store.Tx, in store.ByRef) (*Sprint, error) {
	s, err := Edit(ctx, tx, in.ID)
	if err != nil {
		return nil, err
	}
	if err := s.Open("id"); err != nil {
		return nil, err
	}
	siblings, err := Sprints.Of(ctx, tx, s.ProjectID)
	if err != nil {
		return nil, err
	}
	for _, other := range siblings {
		if other.State == Active && other.ID != s.ID {
			return nil, fault.New(fault.InUse, "The sprint %q is still active. Complete it first.", other.Name).At("id")
		}
	}
	if s.State == Planned {
		s.State, s.StartedAt = Active, new(tx.Now())
	}
	Save(tx, s)
	return s, nil
}

// Edit begins a change to the sprint that the input field id names, and returns a copy. It needs MEMBER.
func Edit(ctx context.Context, tx *store.Tx, id string) (*Sprint, error) {
	s, _, err := project.EditPart(ctx, tx, Sprints, id, access.Member, change.MayMoveCards)
	return s, err
}

// Save queues a sprint that Edit returned.
func Save(tx *store.Tx, s *Sprint) { tx.Queue(store.Bun.NewUpdate().Model(s).WherePK()) }
