package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/board"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/project"
)

// maxStatusColumns is the widest board that gets a column for each status, not for each category.
const maxStatusColumns = 10

// prepareStatuses creates the commoner statuses first, since age orders those of one category: Open comes before Reopened.
func (j *job) prepareStatuses(ctx context.Context, tx *store.Tx) error {
	if n := len(j.needs.statuses.names); n > store.MaxBatch {
		return fmt.Errorf("the file has %d different statuses, and a workflow holds %d", n, store.MaxBatch)
	}
	statuses, err := catalog.Statuses.Of(ctx, tx, j.Space)
	if err != nil {
		return err
	}
	for _, name := range slices.SortedStableFunc(slices.Values(j.needs.statuses.names), func(a, b string) int {
		return j.needs.statuses.get(b).rows - j.needs.statuses.get(a).rows
	}) {
		status := catalog.ByName(statuses, name)
		if status == nil {
			in := catalog.CreateStatusInput{SpaceID: j.Space.String(), Name: name, Category: j.needs.statuses.at(name).category()}
			if status, err = catalog.CreateStatus(ctx, tx, in); err != nil {
				return err
			}
			j.report.created("statuses", fmt.Sprintf("%s (%s)", name, status.Category))
		}
		*j.found.statuses.at(name) = status
	}
	return nil
}

// prepareProject leaves a project whose workflow and boards hold the file's statuses.
func (j *job) prepareProject(ctx context.Context, tx *store.Tx) error {
	p, err := j.findProject(ctx, tx)
	if err != nil {
		return err
	}
	all, err := catalog.Statuses.Of(ctx, tx, j.Space)
	if err != nil {
		return err
	}
	used := store.Filter(all, func(s *catalog.Status) bool { return j.found.statuses.get(s.Name) != nil })
	if p == nil {
		return j.createProject(ctx, tx, roundOut(used, all))
	}
	w, err := catalog.Workflows.Find(ctx, tx, "workflowId", p.WorkflowID.String())
	if err != nil {
		return err
	}
	added := store.Filter(used, func(s *catalog.Status) bool { return !w.Has(s.ID) })
	if err := j.extendWorkflow(ctx, tx, w, added); err != nil {
		return err
	}
	return j.extendBoards(ctx, tx, added)
}

// roundOut adds a status for open, started or done work where the file happens to have none, and keeps the space's order.
func roundOut(used, all []*catalog.Status) []*catalog.Status {
	for _, wanted := range [][]catalog.Category{{catalog.Todo, catalog.Backlog}, {catalog.Started}, {catalog.Done}} {
		if !slices.ContainsFunc(used, func(s *catalog.Status) bool { return slices.Contains(wanted, s.Category) }) {
			used = append(used, store.First(store.Filter(all, func(s *catalog.Status) bool { return s.Category == wanted[0] })))
		}
	}
	return store.Filter(all, func(s *catalog.Status) bool { return slices.Contains(used, s) })
}

// createProject allows every step between statuses, because an export does not say which ones the source allowed.
func (j *job) createProject(ctx context.Context, tx *store.Tx, statuses []*catalog.Status) error {
	ids := store.Map(statuses, func(s *catalog.Status) string { return s.ID.String() })
	name, err := j.workflowName(ctx, tx)
	if err != nil {
		return err
	}
	w, err := catalog.CreateWorkflow(ctx, tx, catalog.CreateWorkflowInput{
		SpaceID: j.Space.String(), Name: name, StatusIDs: ids, InitialStatusID: store.First(ids),
		Transitions: store.Map(ids, func(id string) *catalog.TransitionInput { return &catalog.TransitionInput{ToID: id} }),
	})
	if err != nil {
		return err
	}
	p, err := project.Create(ctx, tx, project.CreateInput{
		SpaceID: j.Space.String(), Key: j.Project, Name: cmp.Or(j.projectName, j.report.Project), WorkflowID: new(w.ID.String()),
	})
	if err != nil {
		return err
	}
	j.projectID = p.ID
	j.report.created("project", p.Name)

	in := board.CreateInput{ProjectID: p.ID.String(), Name: "Board"}
	if len(statuses) <= maxStatusColumns {
		in.Columns = store.Map(statuses, columnFor)
	}
	_, err = board.Create(ctx, tx, in)
	return err
}

func columnFor(s *catalog.Status) *board.ColumnInput {
	return &board.ColumnInput{Name: s.Name, StatusIDs: []string{s.ID.String()}, PrimaryStatusID: s.ID.String()}
}

// workflowName returns a name that the space does not have.
func (j *job) workflowName(ctx context.Context, tx *store.Tx) (string, error) {
	workflows, err := catalog.Workflows.Of(ctx, tx, j.Space)
	name := j.report.Project + " workflow"
	for n := 2; catalog.ByName(workflows, name) != nil; n++ {
		name = fmt.Sprint(j.report.Project, " workflow ", n)
	}
	return name, err
}

// extendWorkflow ties each added status to the initial one, which opens no new path between the others.
// A workflow that other projects use, or will, stays as it is: the project gets a copy.
func (j *job) extendWorkflow(ctx context.Context, tx *store.Tx, old *catalog.Workflow, added []*catalog.Status) error {
	if len(added) == 0 {
		return nil
	}
	w := *old
	w.StatusIDs, w.Transitions = slices.Clone(w.StatusIDs), slices.Clone(w.Transitions)
	for _, s := range added {
		w.StatusIDs = append(w.StatusIDs, s.ID)
		w.Transitions = append(w.Transitions,
			&catalog.Transition{FromID: w.InitialStatusID, ToID: s.ID}, &catalog.Transition{FromID: s.ID, ToID: w.InitialStatusID})
	}
	projects, err := project.Projects.Of(ctx, tx, j.Space)
	if err != nil {
		return err
	}
	if w.IsDefault || slices.ContainsFunc(projects, func(p *project.Project) bool { return p.WorkflowID == w.ID && p.ID != j.projectID }) {
		w.ID, w.IsDefault = store.NewID(), false
		if w.Name, err = j.workflowName(ctx, tx); err != nil {
			return err
		}
		j.report.created("workflow", w.Name)
	}
	p, err := project.Edit(ctx, tx, "project", j.Project, access.Admin)
	if err != nil {
		return err
	}
	if _, err := catalog.SaveWorkflow(ctx, tx, &w); err != nil {
		return err
	}
	p.WorkflowID = w.ID
	project.Save(tx, p)
	return nil
}

// extendBoards shows each added status in the first column of its category, or else in a new one.
func (j *job) extendBoards(ctx context.Context, tx *store.Tx, added []*catalog.Status) error {
	var check store.Check
	boards := board.Boards.ReadChecked(ctx, tx, &check)
	columns := board.Columns.ReadChecked(ctx, tx, &check)
	statuses := catalog.Statuses.ReadChecked(ctx, tx, &check)
	if check.Err != nil {
		return check.Err
	}
	if len(boards.Of(j.projectID)) == 0 {
		_, err := board.Create(ctx, tx, board.CreateInput{ProjectID: j.projectID.String(), Name: "Board"})
		return err
	}
	if len(added) == 0 {
		return nil
	}
	for _, b := range boards.Of(j.projectID) {
		inputs := store.Map(columns.Of(b.ID), func(c *board.Column) *board.ColumnInput {
			return &board.ColumnInput{
				ID: new(c.ID.String()), Name: c.Name, WipLimit: c.WipLimit,
				StatusIDs: store.Map(c.StatusIDs, store.ID.String), PrimaryStatusID: c.PrimaryStatusID.String(),
			}
		})
		for _, s := range added {
			alike := func(c *board.ColumnInput) bool { return statuses.Lookup(c.PrimaryStatusID).Category == s.Category }
			if i := slices.IndexFunc(inputs, alike); i >= 0 {
				inputs[i].StatusIDs = append(inputs[i].StatusIDs, s.ID.String())
			} else {
				inputs = append(inputs, columnFor(s))
			}
		}
		if _, err := board.Update(ctx, tx, board.UpdateInput{ID: b.ID.String(), Columns: inputs}); err != nil {
			return err
		}
	}
	return nil
}
