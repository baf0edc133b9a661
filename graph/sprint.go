package graph

import (
	"context"
	"slices"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/admin"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/sprint"
)

type sprintResolver struct{ *root }

func (r *root) Sprint() exec.SprintResolver { return sprintResolver{r} }

func (queryResolver) Sprint(ctx context.Context, id string) (*sprint.Sprint, error) {
	return sprint.Sprints.Lookup(ctx, reader(ctx), id)
}

func (projectResolver) Sprints(ctx context.Context, projects []*project.Project, states []sprint.State) ([][]*sprint.Sprint, error) {
	return cached(ctx, sprint.Sprints, projects, func(sprints store.Set[sprint.Sprint], p *project.Project) []*sprint.Sprint {
		return store.Filter(sprints.Of(p.ID), func(s *sprint.Sprint) bool { return states == nil || slices.Contains(states, s.State) })
	})
}

func (sprintResolver) Project(ctx context.Context, sprints []*sprint.Sprint) ([]*project.Project, error) {
	return one(ctx, project.Projects, sprints, func(s *sprint.Sprint) store.ID { return s.ProjectID })
}

func (mutationResolver) CreateSprint(ctx context.Context, in sprint.CreateInput) (*model.SprintPayload, error) {
	saved, err := write(ctx, sprint.Create, in)
	return &model.SprintPayload{Sprint: saved}, err
}

func (mutationResolver) UpdateSprint(ctx context.Context, in sprint.UpdateInput) (*model.SprintPayload, error) {
	saved, err := write(ctx, sprint.Update, in)
	return &model.SprintPayload{Sprint: saved}, err
}

func (mutationResolver) StartSprint(ctx context.Context, in store.ByRef) (*model.SprintPayload, error) {
	saved, err := write(ctx, sprint.Start, in)
	return &model.SprintPayload{Sprint: saved}, err
}

func (mutationResolver) CompleteSprint(ctx context.Context, in admin.EndSprintInput) (*model.SprintPayload, error) {
	saved, err := write(ctx, admin.CompleteSprint, in)
	return &model.SprintPayload{Sprint: saved}, err
}

func (mutationResolver) DeleteSprint(ctx context.Context, in admin.EndSprintInput) (*model.DeletePayload, error) {
	return deleted(write(ctx, admin.DeleteSprint, in))
}
