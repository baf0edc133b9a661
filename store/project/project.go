// Package project holds projects, with their hierarchy rules and the custom fields enabled in them.
package project

import (
	"slices"
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

// Project is a numbered, ordered list of issues with one workflow.
type Project struct {
	bun.BaseModel `bun:"table:project"`
	store.Entry
	Key            string
	Name           string
	Description    *string
	WorkflowID     store.ID
	ArchivedAt     *time.Time
	HierarchyRules []*HierarchyRule `bun:",scanonly"`
	CustomFieldIDs []store.ID       `bun:"custom_field_ids,scanonly"`
}

// HierarchyRule lets issues of one type parent those of another.
type HierarchyRule struct {
	ParentID store.ID
	ChildID  store.ID
}

// Projects are in the order of their keys, and are found by key too.
var Projects = store.NewCached[Project]("project", func(q *bun.SelectQuery) *bun.SelectQuery {
	return q.Order("key").ColumnExpr(`?TableColumns,
		ARRAY(SELECT field_id FROM project_custom_field WHERE project_id = project.id ORDER BY 1) AS custom_field_ids,
		(SELECT json_agg(json_build_object('ParentID', parent_id, 'ChildID', child_id) ORDER BY parent_id, child_id)
			FROM hierarchy_rule WHERE project_id = project.id) AS hierarchy_rules`)
}).KeyedBy(func(p *Project) string { return p.Key })

// Allows reports whether an issue of one type may parent an issue of another.
func (p *Project) Allows(parentType, childType store.ID) bool {
	return slices.ContainsFunc(p.HierarchyRules, func(r *HierarchyRule) bool { return *r == HierarchyRule{parentType, childType} })
}

// HasField reports whether a custom field is enabled in the project.
func (p *Project) HasField(field store.ID) bool { return slices.Contains(p.CustomFieldIDs, field) }

// Writable refuses an actor below the needed role, and any change to an archived project.
func (p *Project) Writable(tx *store.Tx, need access.Role) error {
	if err := tx.Require(p.SpaceID, need); err != nil {
		return err
	}
	if p.ArchivedAt != nil {
		return fault.New(fault.ProjectArchived, "The project %s is archived. Bring it back with updateProject to change it.", p.Key)
	}
	return nil
}
