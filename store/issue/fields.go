package issue

import (
	"cmp"

	"github.com/docket/docket/store/change"
)

// FieldDef is a row of the table of fields. Creating, patching, saving, history, filters, orders and groups all work from it.
//
// Names are those of the schema and the database. Each also names the Go field that spells it the same, whatever its
// letter case and underscores: Column in Issue, Input in Patch and CreateInput, and Filters in Filter.
type FieldDef struct {
	// Key is the field's name in the type Issue, and Name is what people call it. A field with no Name has no history.
	Key, Name string
	// Column is empty for a field that is stored outside the issue's row.
	Column string
	// Type checks a patch's value, and shows values in the history.
	Type ValueType
	// Input sets the field in IssuePatch and CreateIssueInput. Inputs stands in for it where Type reads several.
	Input  string
	Inputs []string
	// Filters are its conditions in IssueFilter. Their Go types decide the SQL.
	Filters []string
	// Order sorts by it, on SortColumn where that is set, which holds the text in one letter case.
	Order      OrderField
	SortColumn string
	// Unindexed is set where its order has to read a whole project, which spares every drag an index.
	Unindexed bool
	// Grouping counts by it. Uncounted does so too, but has no facet in the table issue_count.
	Grouping, Uncounted Grouping

	// Where the Go fields are.
	stored, patched, created []int
}

// Fields is the table of fields. A patch is applied, and its history is written, in this order.
var Fields = bind([]*FieldDef{
	{Key: "title", Name: "Title", Column: "title", Type: line, Input: "title", Order: "TITLE", SortColumn: "title_key"},
	{Key: "description", Name: "Description", Type: prose, Input: "description", Filters: []string{"text"}},
	{Key: "priority", Name: "Priority", Column: "priority", Type: priority, Input: "priority", Filters: []string{"priority"}, Order: "PRIORITY", Grouping: PerPriority},
	{Key: "startDate", Name: "Start date", Column: "start_date", Type: date, Input: "startDate", Filters: []string{"startDate"}, Order: "START_DATE"},
	{Key: "dueDate", Name: "Due date", Column: "due_date", Type: date, Input: "dueDate", Filters: []string{"dueDate"}, Order: "DUE_DATE"},
	{Key: "estimate", Name: "Estimate", Column: "estimate", Type: amount, Input: "estimate", Filters: []string{"estimate"}, Order: "ESTIMATE", Unindexed: true},
	{Key: "type", Name: "Type", Column: "type_id", Type: typeRef, Input: "typeId", Filters: []string{"type"}, Grouping: PerType},
	{
		Key: "status", Name: "Status", Column: "status_id", Type: statusRef, Input: "statusId",
		Filters: []string{"status", "statusCategory"}, Order: ByStatus, Grouping: PerStatus, Uncounted: PerStatusCategory,
	},
	{Key: "assignee", Name: "Assignee", Column: "assignee_id", Type: personRef, Input: "assigneeId", Filters: []string{"assignee"}, Order: ByAssignee, Grouping: PerAssignee},
	{
		Key: "labels", Name: "Labels", Column: "label_ids", Type: labelSet,
		Inputs: []string{"labelIds", "addLabelIds", "removeLabelIds"}, Filters: []string{"label"}, Grouping: PerLabel,
	},
	{Key: "sprint", Name: "Sprint", Column: "sprint_id", Type: sprintRef, Input: "sprintId", Filters: []string{"sprint"}, Grouping: PerSprint},
	{Key: "parent", Name: "Parent", Column: "parent_id", Type: parentRef, Input: "parentId", Filters: []string{"parent"}, Uncounted: PerParent},
	{
		Key: "customFields", Type: customValues,
		Inputs: []string{"customFields", "setCustomFields", "clearCustomFieldIds"}, Filters: []string{"customField"}, Order: ByCustomField, Grouping: PerCustomField,
	},

	// No patch sets these.
	{Key: "project", Name: "Project", Column: "project_id", Type: projectRef, Filters: []string{"project"}, Uncounted: PerProject},
	{Key: "reporter", Column: "reporter_id", Type: ValueType{Refers: ToPerson}, Filters: []string{"reporter"}},
	{Key: "key", Column: "key"},
	{Key: "number", Column: "number", Order: "NUMBER"},
	{Key: "rank", Column: "rank", Order: ByRank},
	{Key: "createdAt", Column: "created_at", Filters: []string{"createdAt"}, Order: "CREATED_AT"},
	{Key: "updatedAt", Column: "updated_at", Filters: []string{"updatedAt"}, Order: "UPDATED_AT"},
	{Key: "startedAt", Column: "started_at", Type: importedTime, Filters: []string{"startedAt"}},
	{Key: "completedAt", Column: "completed_at", Type: importedTime, Filters: []string{"completedAt"}, Order: "COMPLETED_AT"},
	{Key: "startUnknown", Column: "start_unknown"},
	{Key: "deletedAt", Column: "deleted_at", Order: ByDeletedAt},
	{Key: "deletedWith", Column: "deleted_with"},
})

// bind finds the Go fields that the rows name, and panics where one is missing.
func bind(fields []*FieldDef) []*FieldDef {
	for _, f := range fields {
		f.stored = indexOf[state](cmp.Or(f.Column, f.Key))
		if f.Input != "" {
			f.patched, f.created = indexOf[Patch](f.Input), indexOf[CreateInput](f.Input)
		}
		for _, name := range f.Filters {
			conditions[name] = indexOf[Filter](name)
		}
	}
	return fields
}

func (f *FieldDef) inHistory() change.Field { return change.Field{Key: f.Key, Name: f.Name} }
