package importer

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
)

// hierarchy is a copy of the project's rules, which an import widens.
type hierarchy struct {
	project.Project
	types []*catalog.IssueType
}

func (j *job) readHierarchy(ctx context.Context, tx *store.Tx) (*hierarchy, error) {
	p, err := j.findProject(ctx, tx)
	if err != nil {
		return nil, err
	}
	types, err := catalog.IssueTypes.Of(ctx, tx, j.Space)
	return &hierarchy{project.Project{HierarchyRules: slices.Clone(store.Deref(p).HierarchyRules)}, types}, err
}

// allow adds a rule where there is none, and tells the report.
func (h *hierarchy) allow(parentType, childType store.ID, report *Report) {
	if h.Allows(parentType, childType) {
		return
	}
	name := func(id store.ID) string {
		return store.Deref(store.First(store.Filter(h.types, func(t *catalog.IssueType) bool { return t.ID == id }))).Name
	}
	h.HierarchyRules = append(h.HierarchyRules, &project.HierarchyRule{ParentID: parentType, ChildID: childType})
	report.created("hierarchy rules", name(childType)+" under "+name(parentType))
}

// widenHierarchy adds the rules that the adoptions need.
func (j *job) widenHierarchy(ctx context.Context, tx *store.Tx, adoptions []issue.Adoption) error {
	h, err := j.readHierarchy(ctx, tx)
	if err != nil {
		return err
	}
	before := len(h.HierarchyRules)
	for _, a := range adoptions {
		if a.Child.ParentID.IsZero() {
			h.allow(a.Parent.TypeID, a.Child.TypeID, j.report)
		}
	}
	if len(h.HierarchyRules) == before {
		return nil
	}
	_, err = project.SetHierarchyRules(ctx, tx, project.SetHierarchyRulesInput{
		ProjectID: j.projectID.String(),
		Rules: store.Map(h.HierarchyRules, func(r *project.HierarchyRule) *project.HierarchyRuleInput {
			return &project.HierarchyRuleInput{ParentTypeID: r.ParentID.String(), ChildTypeID: r.ChildID.String()}
		}),
	})
	return err
}
