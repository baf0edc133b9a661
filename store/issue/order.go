package issue

// OrderField is something that issues can be sorted by. The table of fields lists them.
type OrderField string

// The orders that code refers to.
const (
	ByRank        OrderField = "RANK"
	ByStatus      OrderField = "STATUS"
	ByAssignee    OrderField = "ASSIGNEE"
	ByCustomField OrderField = "CUSTOM_FIELD"
	// ByDeletedAt is the order of the trash, which clients cannot choose.
	ByDeletedAt OrderField = "DELETED_AT"
)

// Direction is ASC or DESC.
type Direction string

// The directions of an order.
const (
	Ascending  Direction = "ASC"
	Descending Direction = "DESC"
)

// Order says how a list is sorted.
type Order struct {
	Field         OrderField
	CustomFieldID *string
	Direction     Direction
}

// Grouping is something that issues can be counted by.
type Grouping string

// The things that issues can be counted by.
const (
	PerStatus         Grouping = "STATUS"
	PerStatusCategory Grouping = "STATUS_CATEGORY"
	PerProject        Grouping = "PROJECT"
	PerParent         Grouping = "PARENT"
	PerAssignee       Grouping = "ASSIGNEE"
	PerPriority       Grouping = "PRIORITY"
	PerType           Grouping = "TYPE"
	PerLabel          Grouping = "LABEL"
	PerSprint         Grouping = "SPRINT"
	PerCustomField    Grouping = "CUSTOM_FIELD"
)
