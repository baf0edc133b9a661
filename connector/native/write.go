package native

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/google/uuid"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
)

func (b *bound) Create(ctx context.Context, mark uuid.UUID, fields tracker.Fields, labels []string) (*tracker.Item, error) {
	return write(ctx, b, func(tx *store.Tx) (*tracker.Item, error) {
		patch, err := patchOf(fields)
		if err != nil {
			return nil, err
		}
		labelIDs, err := b.ensureLabels(ctx, tx, labels)
		if err != nil {
			return nil, err
		}
		made, err := issue.Create(ctx, tx, issue.CreateInput{
			ID: new(mark.String()), ProjectID: b.id.String(), Title: fields[tracker.Title],
			Description: patch.Description.Value(), Priority: patch.Priority.Value(), LabelIDs: labelIDs,
			Origin: &issue.Origin{}, // A run knows nothing of required custom fields.
		})
		if err != nil {
			return nil, err
		}
		return item(ctx, tx, made)
	})
}

func (b *bound) Update(ctx context.Context, ref tracker.Ref, fields tracker.Fields) (*tracker.Item, error) {
	return write(ctx, b, func(tx *store.Tx) (*tracker.Item, error) {
		i, err := b.lock(ctx, tx, ref.ID)
		if err != nil {
			return nil, err
		}
		patch, err := patchOf(fields)
		if err != nil {
			return nil, err
		}
		if state, ok := fields[tracker.State]; ok {
			status, err := b.statusFor(ctx, tx, i, catalog.Category(state))
			if err != nil {
				return nil, err
			}
			patch.StatusID = graphql.OmittableOf(new(status.String()))
		}
		if i, err = issue.Update(ctx, tx, issue.UpdateInput{ID: ref.ID, Patch: patch}); err != nil {
			return nil, err
		}
		return item(ctx, tx, i)
	})
}

func (b *bound) Comment(ctx context.Context, itemID string, mark uuid.UUID, body string) error {
	_, err := write(ctx, b, func(tx *store.Tx) (*comment.Comment, error) {
		if _, err := b.lock(ctx, tx, itemID); err != nil {
			return nil, err
		}
		return comment.Create(ctx, tx, comment.CreateInput{ID: new(mark.String()), IssueID: itemID, Body: body})
	})
	return err
}

// lock finds an issue under the project's lock, so that it cannot leave the project before it is written.
func (b *bound) lock(ctx context.Context, tx *store.Tx, id string) (*issue.Issue, error) {
	if err := tx.LockProjects(ctx, b.id); err != nil {
		return nil, err
	}
	return b.find(ctx, tx, id)
}

func patchOf(fields tracker.Fields) (*issue.Patch, error) {
	var patch issue.Patch
	if title, ok := fields[tracker.Title]; ok {
		patch.Title = graphql.OmittableOf(&title)
	}
	if description, ok := fields[tracker.Description]; ok {
		patch.Description = graphql.OmittableOf(&description)
	}
	if name, ok := fields[tracker.Priority]; ok {
		patch.Priority = graphql.OmittableOf(new(issue.Priority))
		return &patch, patch.Priority.Value().UnmarshalGQL(name)
	}
	return &patch, nil
}

// statusFor returns the first status of a category that the issue has or its workflow can walk to.
func (b *bound) statusFor(ctx context.Context, tx *store.Tx, i *issue.Issue, want catalog.Category) (store.ID, error) {
	p, err := project.Projects.Find(ctx, tx, "", b.id.String())
	if err != nil {
		return store.ID{}, err
	}
	workflow, err := catalog.Workflows.Find(ctx, tx, "", p.WorkflowID.String())
	if err != nil {
		return store.ID{}, err
	}
	statuses, err := catalog.Statuses.Read(ctx, tx)
	if err != nil {
		return store.ID{}, err
	}
	for _, status := range statuses.GetAll(slices.Concat([]store.ID{i.StatusID}, workflow.Reachable(i.StatusID))) {
		if status.Category == want {
			return status.ID, nil
		}
	}
	return store.ID{}, fault.New(fault.NoTransitionPath, "The workflow has no path from the status of %s to one that is %s.", i.Key, want)
}

// ensureLabels returns the ids of the space's labels with these names, making those that it lacks.
func (b *bound) ensureLabels(ctx context.Context, tx *store.Tx, names []string) ([]string, error) {
	known, err := catalog.Labels.Of(ctx, tx, b.spaceID)
	if err == nil && slices.ContainsFunc(names, func(name string) bool { return catalog.ByName(known, name) == nil }) {
		// Another filing may be making the same label.
		if _, err = tx.LockSpace(ctx, b.spaceID, access.Member); err == nil {
			known, err = catalog.Labels.Of(ctx, tx, b.spaceID)
		}
	}
	if err != nil {
		return nil, err
	}
	ids := make([]string, len(names))
	for n, name := range names {
		label := catalog.ByName(known, name)
		if label == nil {
			if label, err = catalog.CreateLabel(ctx, tx, catalog.CreateLabelInput{SpaceID: b.spaceID.String(), Name: name}); err != nil {
				return nil, err
			}
		}
		ids[n] = label.ID.String()
	}
	return ids, nil
}
