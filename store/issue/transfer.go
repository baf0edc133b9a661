package issue

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/project"
)

// StatusMapping names the status that takes the place of one that a workflow lacks.
type StatusMapping struct {
	FromID string
	ToID   string
}

// ReadMappings checks the input field statusMappings against the workflow that they lead into, and returns
// the replacement of each status that it lacks.
func ReadMappings(statuses store.Set[catalog.Status], into *catalog.Workflow, mappings []*StatusMapping) (map[store.ID]store.ID, error) {
	replacements := map[store.ID]store.ID{}
	for n, m := range mappings {
		at := fmt.Sprintf("statusMappings.%d.", n)
		from, fromErr := statuses.FindIn(into.SpaceID, at+"fromId", m.FromID)
		to, toErr := statuses.FindIn(into.SpaceID, at+"toId", m.ToID)
		switch {
		case fromErr != nil || toErr != nil:
			return nil, cmp.Or(fromErr, toErr)
		case !into.Has(to.ID):
			return nil, fault.Invalid(at+"toId", "The status %q is not in the workflow %q.", to.Name, into.Name)
		case !replacements[from.ID].IsZero():
			return nil, fault.Invalid(at+"fromId", "The status %q is mapped twice.", from.Name)
		case !into.Has(from.ID):
			replacements[from.ID] = to.ID
		}
	}
	return replacements, nil
}

// TransferInput names an issue and its new project.
type TransferInput struct {
	ID             string
	ProjectID      string
	StatusMappings []*StatusMapping
}

// Transfer moves an issue with its descendants to the end of another project of its space, and returns them.
// They get new keys and keep the old ones too; they leave their sprints, and the issue its parent. It needs MEMBER.
func Transfer(ctx context.Context, tx *store.Tx, in TransferInput) ([]*Issue, error) {
	target, err := project.Projects.Find(ctx, tx, "projectId", in.ProjectID)
	if err != nil {
		return nil, err
	}
	locked, err := locking{alsoProjects: []store.ID{target.ID}}.lock(ctx, tx, Ref{"id", in.ID})
	if err != nil {
		return nil, err
	}
	root := locked[0]
	e, err := newEditor(ctx, tx)
	if err != nil {
		return nil, err
	}
	if target, err = e.projects.Find("projectId", target.ID.String()); err != nil {
		return nil, err
	}
	if target.SpaceID != root.SpaceID || target.ID == root.ProjectID {
		return nil, fault.Invalid("projectId", "%s can be transferred only to another project of its space.", root.Key)
	}
	if err := target.Writable(tx, access.Member); err != nil {
		return nil, err
	}

	// Deleted descendants go along, so that a parent is always in its child's project.
	var tree []*Issue
	store.QueueAll(tx, &tree, WithTrash(store.Select[Issue]()).Where("id = ANY(? || ?::uuid)", descendants(root.ID), root.ParentID).Order("rank"))
	heads, err := readHeads(ctx, tx, target.ID)
	if err != nil {
		return nil, err
	}
	e.family.byID = map[store.ID]*Issue{}
	for _, i := range tree {
		e.family.byID[i.ID] = i
	}
	tree = store.Filter(tree, func(i *Issue) bool { return i.ID != root.ParentID })
	if err := e.transfer(ctx, tree, root, target, heads[target.ID], in.StatusMappings); err != nil {
		return nil, err
	}
	live := store.Filter(tree, func(i *Issue) bool { return i.DeletedAt == nil })
	slices.SortFunc(live, rootFirst(root.ID))
	return live, e.tellBlocked(ctx)
}

func (e *editor) transfer(ctx context.Context, tree []*Issue, root *Issue, target *project.Project, h *head, mappings []*StatusMapping) error {
	workflow := e.workflows.Get(target.WorkflowID)
	replacements, err := ReadMappings(e.statuses, workflow, mappings)
	if err != nil {
		return err
	}
	for _, i := range tree {
		if !workflow.Has(i.StatusID) && replacements[i.StatusID].IsZero() {
			name := i.Key
			if i.DeletedAt != nil {
				name += " (in the trash)"
			}
			return fault.Invalid("statusMappings", "%s is in the status %q, which the workflow of %s lacks. Map it to one that it has.",
				name, e.statuses.Get(i.StatusID).Name, target.Key)
		}
		if moved := *i; i.ID != root.ID && i.DeletedAt == nil {
			moved.ProjectID = target.ID
			if err := e.checkPair("projectId", e.family.byID[i.ParentID], &moved); err != nil {
				return err
			}
		}
	}

	return e.saveTree(ctx, change.IssueTransferred, tree, func(drafts []*draft) {
		for _, d := range drafts {
			d.ProjectID, d.StatusID, d.SprintID = target.ID, cmp.Or(replacements[d.StatusID], d.StatusID), store.ID{}
			if h.append(d.Issue, target, 0); d.ID == root.ID {
				d.ParentID = store.ID{}
			}
		}
		for _, table := range []string{"issue_text", "issue_label", "custom_field_value", "custom_field_choice"} {
			e.tx.Queue(store.SQL("UPDATE "+table+" SET project_id = ? WHERE issue_id = ANY(?)", target.ID, store.Map(drafts, (*draft).id)))
		}
		saveKeys(e.tx, drafts)
		h.save(e.tx)
	})
}
