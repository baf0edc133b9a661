package graph

import (
	"context"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/project"
)

type spaceResolver struct{ *root }

func (r *root) Space() exec.SpaceResolver { return spaceResolver{r} }

func spaceID(s *model.Space) store.ID { return s.ID }

func (queryResolver) Spaces(ctx context.Context) ([]*model.Space, error) {
	ids, err := store.SpaceIDs(ctx, reader(ctx))
	return store.Map(ids, func(id store.ID) *model.Space { return &model.Space{ID: id} }), err
}

func (queryResolver) Space(ctx context.Context, ref string) (*model.Space, error) {
	id := store.ParseID(ref)
	if id.IsZero() {
		return nil, fault.Invalid("id", "A space's id is a UUID, and %.80q is not one.", ref)
	}
	return &model.Space{ID: id}, reader(ctx).Require(id, access.Viewer)
}

func (spaceResolver) ViewerRole(ctx context.Context, spaces []*model.Space) ([]access.Role, error) {
	return store.Map(store.Map(spaces, spaceID), reader(ctx).Role), nil
}

func (spaceResolver) Projects(ctx context.Context, spaces []*model.Space, archived *bool, first *int, after *string) ([]*model.ProjectConnection, error) {
	return connections(ctx, store.Map(spaces, spaceID), func(ids []store.ID) (store.Listing[*project.Project], error) {
		return project.List(ctx, reader(ctx), ids, archived, store.PageArgs{First: first, After: after})
	})
}

func (spaceResolver) Statuses(ctx context.Context, spaces []*model.Space) ([][]*catalog.Status, error) {
	return owned(ctx, catalog.Statuses, spaces, spaceID)
}

func (spaceResolver) Workflows(ctx context.Context, spaces []*model.Space) ([][]*catalog.Workflow, error) {
	return owned(ctx, catalog.Workflows, spaces, spaceID)
}

func (spaceResolver) IssueTypes(ctx context.Context, spaces []*model.Space) ([][]*catalog.IssueType, error) {
	return owned(ctx, catalog.IssueTypes, spaces, spaceID)
}

func (spaceResolver) Labels(ctx context.Context, spaces []*model.Space) ([][]*catalog.Label, error) {
	return owned(ctx, catalog.Labels, spaces, spaceID)
}

func (spaceResolver) CustomFields(ctx context.Context, spaces []*model.Space) ([][]*catalog.CustomField, error) {
	return owned(ctx, catalog.CustomFields, spaces, spaceID)
}

func (spaceResolver) LinkTypes(ctx context.Context, spaces []*model.Space) ([][]*catalog.LinkType, error) {
	return owned(ctx, catalog.LinkTypes, spaces, spaceID)
}
