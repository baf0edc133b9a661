package project

import (
	"context"
	"regexp"
	"strings"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
)

var wellFormedKey = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,31}$`)

var defaultHierarchy = [][2]string{{"Epic", "Story"}, {"Epic", "Task"}, {"Epic", "Bug"}, {"Story", "Task"}, {"Story", "Bug"}}

// CreateInput describes a new project.
type CreateInput struct {
	SpaceID     string
	Key         string
	Name        string
	Description *string
	WorkflowID  *string
}

// Create adds a project to a space, and with the first one the space's default catalogs. It needs ADMIN.
func Create(ctx context.Context, tx *store.Tx, in CreateInput) (*Project, error) {
	space := store.ParseID(in.SpaceID)
	siblings, err := tx.LockSpace(ctx, space, access.Admin)
	if err != nil {
		return nil, fault.Under(err, "spaceId")
	}
	var check store.Check
	key := check.Name("key", in.Key)
	if !wellFormedKey.MatchString(key) {
		check.Fail(fault.Invalid("key", "A project's key is a letter and then up to 31 letters, digits or underscores, such as WEB."))
	}
	p := &Project{
		Entry:       store.Entry{ID: store.NewID(), SpaceID: space},
		Key:         strings.ToUpper(key),
		Name:        check.Name("name", in.Name),
		Description: check.OptionalText("description", in.Description, store.MaxText),
	}
	if check.Err != nil {
		return nil, check.Err
	}
	if len(siblings) == 0 {
		if err := catalog.AddDefaults(ctx, tx, space); err != nil {
			return nil, err
		}
	}
	if p.WorkflowID, err = chooseWorkflow(ctx, tx, space, in.WorkflowID); err != nil {
		return nil, err
	}
	types, err := catalog.IssueTypes.Of(ctx, tx, space)
	if err != nil {
		return nil, err
	}
	for _, pair := range defaultHierarchy {
		if parent, child := catalog.ByName(types, pair[0]), catalog.ByName(types, pair[1]); parent != nil && child != nil {
			p.HierarchyRules = append(p.HierarchyRules, &HierarchyRule{parent.ID, child.ID})
		}
	}

	tx.Reconfigure(space)
	store.Insert(tx, p)
	tx.Queue(store.SQL("INSERT INTO project_head (project_id) VALUES (?)", p.ID))
	saveRules(tx, p)
	change.RecordProjects(tx, change.ProjectChanged, p.ID)
	if err = tx.Flush(ctx); fault.CodeOf(err) == fault.AlreadyExists {
		return nil, fault.New(fault.AlreadyExists, "Another project has the key %s.", p.Key).At("key")
	}
	return p, err
}

func chooseWorkflow(ctx context.Context, tx *store.Tx, space store.ID, ref *string) (store.ID, error) {
	workflows, err := catalog.Workflows.Read(ctx, tx)
	if err != nil {
		return store.ID{}, err
	}
	if ref != nil {
		w, err := workflows.FindIn(space, "workflowId", *ref)
		return store.Deref(w).ID, err
	}
	for _, w := range workflows.Of(space) {
		if w.IsDefault {
			return w.ID, nil
		}
	}
	return store.ID{}, fault.Invalid("workflowId", "The space has no default workflow: name one.")
}
