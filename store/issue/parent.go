package issue

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

// family holds the relatives of the issues that an editor changes. The project's lock keeps it true,
// so two requests cannot each pass the check and together close a loop.
type family struct {
	// byID holds the drafts themselves, their parents, and all ancestors of their new parents.
	byID  map[store.ID]*Issue
	byRef map[string]store.ID
	// children holds, for each draft that may change its type, its children among the drafts and one other of each type.
	children map[store.ID][]*Issue
}

func (f *family) read(ctx context.Context, tx *store.Tx, drafts []*draft) error {
	var refs []string
	var parents, retyped, all []store.ID
	for _, d := range drafts {
		all = append(all, d.ID)
		if ref := d.patch.ParentID.Value(); ref != nil {
			refs = append(refs, *ref)
		}
		if d.patch.ParentID.IsSet() || d.patch.TypeID.IsSet() {
			parents = append(parents, d.ParentID)
		}
		if d.patch.TypeID.IsSet() && !d.isNew {
			retyped = append(retyped, d.ID)
		}
	}
	refs = store.Unique(refs)
	ids, err := IDs(ctx, tx, refs...)
	if err != nil {
		return err
	}
	*f = family{map[store.ID]*Issue{}, map[string]store.ID{}, map[store.ID][]*Issue{}}
	for n, ref := range refs {
		f.byRef[ref] = ids[n]
	}

	var ancestors, children []*Issue
	if parents = without(append(parents, ids...), make([]store.ID, 1)); len(parents) > 0 {
		store.QueueAll(tx, &ancestors, store.Select[Issue]().Where(`id = ANY (ARRAY(
			WITH RECURSIVE line (id) AS (
				SELECT unnest(?::uuid[])
				UNION SELECT (SELECT parent_id FROM issue WHERE id = line.id) FROM line)
			TABLE line))`, store.Bind(parents)))
	}
	if retyped != nil {
		store.QueueAll(tx, &children, store.Select[Issue]().DistinctOn("parent_id, type_id").
			Where("parent_id = ANY(?) AND id <> ALL(?)", store.Bind(retyped), store.Bind(all)))
	}
	if err := tx.Flush(ctx); err != nil {
		return err
	}
	for _, i := range ancestors {
		f.byID[i.ID] = i
	}
	for _, i := range children {
		f.children[i.ParentID] = append(f.children[i.ParentID], i)
	}
	for _, d := range drafts {
		f.byID[d.ID] = d.Issue
		f.children[d.ParentID] = append(f.children[d.ParentID], d.Issue)
	}
	return nil
}

func (e *editor) findParent(d *draft, input, ref string) (store.ID, error) {
	parent := e.family.byID[e.family.byRef[ref]]
	if parent == nil {
		return store.ID{}, store.NotFound(input, "issue", ref)
	}
	if parent.ProjectID != d.ProjectID {
		return store.ID{}, fault.New(fault.HierarchyViolation, "The parent must be in the project %s, and %s is not.", d.project.Key, parent.Key).At(input)
	}
	for ancestor := parent; ancestor != nil; ancestor = e.family.byID[ancestor.ParentID] {
		if ancestor.ID == d.ID {
			return store.ID{}, fault.New(fault.HierarchyViolation, "Putting %s under %s would make it its own ancestor.", d.Key, parent.Key).At(input)
		}
	}
	return parent.ID, nil
}

func (e *editor) checkHierarchies(drafts []*draft, blame blame) error {
	for n, d := range drafts {
		if err := e.checkHierarchy(d); err != nil {
			return blame(err, n)
		}
	}
	return nil
}

// checkHierarchy holds the pairs that a draft has changed to its project's rules. It runs once all drafts
// are patched, since one patch may change both ends of a pair.
func (e *editor) checkHierarchy(d *draft) error {
	retyped, reparented := d.TypeID != d.before.TypeID, d.ParentID != d.before.ParentID
	if !d.ParentID.IsZero() && (retyped || reparented) {
		inputField := "typeId"
		if reparented {
			inputField = "parentId"
		}
		if err := e.checkPair(inputField, e.family.byID[d.ParentID], d.Issue); err != nil {
			return err
		}
	}
	for _, child := range e.family.children[d.ID] {
		if retyped && child.ParentID == d.ID {
			if err := e.checkPair("typeId", d.Issue, child); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *editor) checkPair(inputField string, parent, child *Issue) error {
	p := e.projects.Get(child.ProjectID)
	if p.Allows(parent.TypeID, child.TypeID) {
		return nil
	}
	return fault.New(fault.HierarchyViolation, "In the project %s, the type %s may not parent the type %s, so %s cannot be the parent of %s.",
		p.Key, e.types.Get(parent.TypeID).Name, e.types.Get(child.TypeID).Name, parent.Key, child.Key).At(inputField)
}

// descendants selects the ids of an issue and of all below it, the trash included.
func descendants(root store.ID) store.Query {
	// For an equality the planner goes by statistics, and where few parents have most issues it would scan them all at every step.
	return store.SQL(`ARRAY(WITH RECURSIVE tree (id) AS (
			SELECT ?::uuid
			UNION ALL SELECT child.id FROM tree, LATERAL (SELECT id FROM stored_issue WHERE parent_id BETWEEN tree.id AND tree.id OFFSET 0) AS child)
		TABLE tree)`, root)
}
