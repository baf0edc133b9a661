package project

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
)

const maxRules = 2500

// UpdateInput holds what is to change in a project. Its key never does, since its issues' keys hold it.
type UpdateInput struct {
	ID          string
	Name        *string
	Description graphql.Omittable[*string]
	Archived    *bool
}

// Update changes a project, archives it or brings it back. It needs ADMIN.
func Update(ctx context.Context, tx *store.Tx, in UpdateInput) (*Project, error) {
	p, err := lock(ctx, tx, "id", in.ID, access.Admin)
	if err != nil {
		return nil, err
	}
	change.RecordProjects(tx, change.MovesCardsIf(in.Archived != nil && *in.Archived != (p.ArchivedAt != nil)), p.ID)
	var check store.Check
	check.PatchName("name", &p.Name, in.Name)
	check.PatchText("description", &p.Description, in.Description, store.MaxText)
	if in.Archived != nil && !*in.Archived {
		p.ArchivedAt = nil
	} else if in.Archived != nil && p.ArchivedAt == nil {
		p.ArchivedAt = new(tx.Now())
	}
	Save(tx, p)
	return p, check.Err
}

// Save queues the own columns of a project that Edit returned.
func Save(tx *store.Tx, p *Project) { tx.Queue(store.Bun.NewUpdate().Model(p).WherePK()) }

// Delete removes a project that has never held an issue, with its boards and sprints. It needs ADMIN.
// Any other is IN_USE, because its key must never number issues again.
func Delete(ctx context.Context, tx *store.Tx, in store.ByRef) (store.ID, error) {
	p, err := lock(ctx, tx, "id", in.ID, access.Admin)
	if err != nil {
		return store.ID{}, err
	}
	change.RecordProjects(tx, change.ProjectChanged, p.ID)
	used, err := store.Value[bool](ctx, tx, store.Bun.NewSelect().Table("project_head").ColumnExpr("last_number > 0").
		Where("project_id = ?", p.ID))
	if used {
		err = fault.New(fault.InUse, "The project %s has held issues, whose keys are kept for good. Archive it with updateProject.", p.Key).At("id")
	}
	tx.Queue(store.Bun.NewDelete().Table("change").Where("project_id = ?", p.ID))
	tx.Queue(store.Bun.NewDelete().Table("project").Where("id = ?", p.ID))
	return p.ID, err
}

// HierarchyRuleInput lets one type parent another.
type HierarchyRuleInput struct {
	ParentTypeID string
	ChildTypeID  string
}

// SetHierarchyRulesInput holds all of a project's rules.
type SetHierarchyRulesInput struct {
	ProjectID string
	Rules     []*HierarchyRuleInput
}

// SetHierarchyRules replaces a project's rules, which bind changes from now on. It needs ADMIN.
func SetHierarchyRules(ctx context.Context, tx *store.Tx, in SetHierarchyRulesInput) (*Project, error) {
	p, err := Edit(ctx, tx, "projectId", in.ProjectID, access.Admin)
	if err != nil {
		return nil, err
	}
	types, err := catalog.IssueTypes.Read(ctx, tx)
	if err != nil {
		return nil, err
	}
	var check store.Check
	check.AtMost("rules", len(in.Rules), maxRules)
	p.HierarchyRules = nil
	for i, rule := range in.Rules {
		parent, err := types.FindIn(p.SpaceID, "parentTypeId", rule.ParentTypeID)
		check.Fail(fault.Under(err, "rules", i))
		child, err := types.FindIn(p.SpaceID, "childTypeId", rule.ChildTypeID)
		if check.Fail(fault.Under(err, "rules", i)); check.Err != nil {
			return nil, check.Err
		}
		if !p.Allows(parent.ID, child.ID) {
			p.HierarchyRules = append(p.HierarchyRules, &HierarchyRule{parent.ID, child.ID})
		}
	}
	saveRules(tx, p)
	return Projects.Find(ctx, tx, "projectId", in.ProjectID)
}

func saveRules(tx *store.Tx, p *Project) {
	parents := store.Map(p.HierarchyRules, func(r *HierarchyRule) store.ID { return r.ParentID })
	children := store.Map(p.HierarchyRules, func(r *HierarchyRule) store.ID { return r.ChildID })
	tx.Queue(store.Bun.NewDelete().Table("hierarchy_rule").Where("project_id = ?", p.ID))
	tx.Queue(store.SQL(`INSERT INTO hierarchy_rule (project_id, space_id, parent_id, child_id)
		SELECT ?::uuid, ?::uuid, * FROM unnest(?::uuid[], ?::uuid[])`, p.ID, p.SpaceID, parents, children))
}

// SetCustomFieldEnabledInput switches one field in one project.
type SetCustomFieldEnabledInput struct {
	ProjectID string
	FieldID   string
	Enabled   bool
}

// SetCustomFieldEnabled shows or hides a field in a project. Its values are kept. It needs ADMIN.
func SetCustomFieldEnabled(ctx context.Context, tx *store.Tx, in SetCustomFieldEnabledInput) (*Project, error) {
	p, err := Edit(ctx, tx, "projectId", in.ProjectID, access.Admin)
	if err != nil {
		return nil, err
	}
	field, err := catalog.CustomFields.FindIn(ctx, tx, p.SpaceID, "fieldId", in.FieldID)
	if err != nil {
		return nil, err
	}
	p.CustomFieldIDs = store.Filter(p.CustomFieldIDs, func(id store.ID) bool { return id != field.ID })
	tx.Queue(store.Bun.NewDelete().Table("project_custom_field").Where("project_id = ? AND field_id = ?", p.ID, field.ID))
	if in.Enabled {
		p.CustomFieldIDs = append(p.CustomFieldIDs, field.ID)
		slices.SortFunc(p.CustomFieldIDs, store.ID.Compare)
		tx.Queue(store.SQL("INSERT INTO project_custom_field (project_id, space_id, field_id) VALUES (?, ?, ?)", p.ID, p.SpaceID, field.ID))
	}
	return p, nil
}
