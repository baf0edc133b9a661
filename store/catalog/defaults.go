package catalog

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
)

var defaultStatuses = []struct {
	name     string
	category Category
	color    string
	next     []string
}{
	{"Backlog", Backlog, "#94a3b8", []string{"To Do", "Cancelled"}},
	{"To Do", Todo, "#64748b", []string{"Backlog", "In Progress", "Cancelled"}},
	{"In Progress", Started, "#3b82f6", []string{"To Do", "Code Review", "Cancelled"}},
	{"Code Review", Started, "#8b5cf6", []string{"In Progress", "QA Review", "Cancelled"}},
	{"QA Review", Started, "#f59e0b", []string{"In Progress", "Done", "Cancelled"}},
	{"Done", Done, "#22c55e", []string{"In Progress"}},
	{"Cancelled", Cancelled, "#ef4444", []string{"Backlog", "To Do"}},
}

// AddDefaults gives a space the default statuses, workflow, issue types and link types that it lacks,
// going by name. The caller holds the space's lock.
func AddDefaults(ctx context.Context, tx *store.Tx, space store.ID) error {
	tx.Reconfigure(space)
	if err := addDefaultWorkflow(ctx, tx, space); err != nil {
		return err
	}
	types, err := addMissing(ctx, tx, IssueTypes, space, store.Map([]string{"Epic", "Story", "Task", "Bug"},
		func(name string) *IssueType { return &IssueType{Named: named(space, name)} }))
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(types, func(t *IssueType) bool { return t.IsDefault }) {
		tx.Queue(store.Bun.NewUpdate().Table("issue_type").Set("is_default = true").Where("id = ?", ByName(types, "Task").ID))
	}
	_, err = addMissing(ctx, tx, LinkTypes, space, []*LinkType{
		{Named: named(space, "blocks"), Outward: "blocks", Inward: "is blocked by", Blocking: true},
		{Named: named(space, "relates to"), Outward: "relates to", Inward: "relates to"},
		{Named: named(space, "duplicates"), Outward: "duplicates", Inward: "is duplicated by"},
	})
	return err
}

func addDefaultWorkflow(ctx context.Context, tx *store.Tx, space store.ID) error {
	var wanted []*Status
	for _, s := range defaultStatuses {
		wanted = append(wanted, &Status{Named: named(space, s.name), Category: s.category, Color: &s.color})
	}
	statuses, err := addMissing(ctx, tx, Statuses, space, wanted)
	if err != nil {
		return err
	}
	workflows, err := Workflows.Of(ctx, tx, space)
	if err != nil || slices.ContainsFunc(workflows, func(w *Workflow) bool { return w.IsDefault }) {
		return err
	}
	if own := ByName(workflows, "Default"); own != nil {
		return tx.Exec(ctx, store.Bun.NewUpdate().Table("workflow").Set("is_default = true").Where("id = ?", own.ID))
	}

	w := &Workflow{Named: named(space, "Default"), IsDefault: true}
	for _, s := range defaultStatuses {
		id := ByName(statuses, s.name).ID
		w.StatusIDs = append(w.StatusIDs, id)
		for _, next := range s.next {
			w.Transitions = append(w.Transitions, &Transition{id, ByName(statuses, next).ID})
		}
	}
	w.InitialStatusID = w.StatusIDs[0]
	_, err = SaveWorkflow(ctx, tx, w)
	return err
}

// addMissing queues those of wanted whose names the space lacks, and returns all that it then has.
func addMissing[T any, P entity[T]](ctx context.Context, tx *store.Tx, kind *store.Cached[T], space store.ID, wanted []*T) ([]*T, error) {
	present, err := kind.Of(ctx, tx, space)
	missing := store.Filter(wanted, func(e *T) bool { return ByName[T, P](present, P(e).Title()) == nil })
	store.Insert(tx, missing...)
	return append(present, missing...), err
}
