// Package project holds projects, with their hierarchy rules and the custom fields enabled in them.
package project

import (
	"context"
	"slices"
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/change"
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

// Edit begins a change to the configuration of the project that an input field names, its boards and
// sprints included. It takes the project's lock, tells its subscribers, and answers a copy.
func Edit(ctx context.Context, tx *store.Tx, field, ref string, need access.Role) (*Project, error) {
	p, err := lock(ctx, tx, field, ref, need)
	if err != nil {
		return nil, err
	}
	return p, p.Writable(tx, need)
}

// lock is Edit for archived projects too.
func lock(ctx context.Context, tx *store.Tx, field, ref string, need access.Role) (*Project, error) {
	p, err := Projects.Edit(ctx, tx, field, ref, func(p *Project) error {
		if err := tx.Require(p.SpaceID, need); err != nil {
			return err
		}
		return tx.LockProjects(ctx, p.ID)
	})
	if err == nil {
		change.RecordProjects(tx, p.ID)
	}
	return p, err
}

var byKey = store.Order[*Project]{
	Name:      "project",
	Stretches: []store.Stretch{store.By[string]("key", "id")},
	Position:  func(p *Project) store.Position { return store.Position{Key: p.Key, Tie: p.ID} },
}

// List answers the projects of each space in the order of their keys: the archived ones, the others, or with nil both.
func List(ctx context.Context, tx *store.Tx, spaces []store.ID, archived *bool, args store.PageArgs) (store.Listing[*Project], error) {
	window, err := byKey.Window(args)
	if err != nil {
		return store.Listing[*Project]{}, err
	}
	set, err := Projects.Read(ctx, tx)
	if err != nil {
		return store.Listing[*Project]{}, err
	}
	lists := store.Map(spaces, func(space store.ID) []*Project {
		return store.Filter(set.Of(space), func(p *Project) bool { return archived == nil || *archived == (p.ArchivedAt != nil) })
	})
	var after string
	if window.After != nil {
		after, _ = window.After.Key.(string)
	}
	return store.Listing[*Project]{
		Pages: func(context.Context) ([]store.Page[*Project], error) {
			return window.Load(len(lists), func(store.Seek) ([][]*Project, error) {
				return store.Map(lists, func(all []*Project) []*Project {
					return store.Filter(all, func(p *Project) bool { return p.Key > after })
				}), nil
			})
		},
		Counts: func(context.Context) ([]int, error) {
			return store.Map(lists, func(all []*Project) int { return len(all) }), nil
		},
	}, nil
}

// EditPart is Edit for the project that owns the board or sprint that the input field id names. It answers a copy of both.
func EditPart[T any](ctx context.Context, tx *store.Tx, kind *store.Cached[T], id string, need access.Role) (part *T, p *Project, err error) {
	part, err = kind.Edit(ctx, tx, "id", id, func(found *T) (err error) {
		p, err = Edit(ctx, tx, "id", kind.Owner(found).String(), need)
		return err
	})
	return part, p, err
}
