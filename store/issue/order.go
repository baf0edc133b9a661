package issue

import (
	"cmp"
	"context"
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
)

// OrderField is something that issues can be sorted by.
type OrderField string

// The fields that issues can be sorted by.
const (
	ByRank        OrderField = "RANK"
	ByNumber      OrderField = "NUMBER"
	ByTitle       OrderField = "TITLE"
	ByPriority    OrderField = "PRIORITY"
	ByDueDate     OrderField = "DUE_DATE"
	ByCreatedAt   OrderField = "CREATED_AT"
	ByUpdatedAt   OrderField = "UPDATED_AT"
	ByCustomField OrderField = "CUSTOM_FIELD"
	byDeletedAt   OrderField = "DELETED_AT"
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

// sorting is an order with what its statements need.
type sorting struct {
	store.Order[*Issue]
	byRank, byField bool
	shape           shaper
}

// A shaper limits a query to the rows of one stretch. With sparse set, it starts from the matches of a filter, not from the order.
type shaper func(q *bun.SelectQuery, stretch store.Stretch, sparse bool)

// valueless follows the issues that have a value to sort by.
var valueless = store.By[time.Time]("i.created_at", "i.id")

func sortingOf(ctx context.Context, tx *store.Tx, scope Scope, given *Order) (*sorting, error) {
	order := *cmp.Or(given, &Order{Field: ByRank, Direction: Ascending})
	if scope.trash {
		order = Order{Field: byDeletedAt, Direction: Descending}
	}
	if (order.Field == ByCustomField) != (order.CustomFieldID != nil) {
		return nil, fault.Invalid("orderBy.customFieldId", "Give customFieldId with the field CUSTOM_FIELD, and only then.")
	}
	s := &sorting{shape: func(*bun.SelectQuery, store.Stretch, bool) {}}
	s.Name, s.Descending = string(order.Field)+" "+string(order.Direction), order.Direction == Descending

	switch order.Field {
	case ByNumber:
		sortBy(s, "i.number", func(i *Issue) int32 { return int32(i.Number) })
	case ByTitle:
		sortBy(s, "i.title_key", func(i *Issue) string { return store.Fold(i.Title) })
	case ByPriority:
		sortBy(s, "i.priority", func(i *Issue) int16 { return int16(i.Priority) })
	case ByCreatedAt:
		sortBy(s, "i.created_at", func(i *Issue) time.Time { return i.CreatedAt })
	case ByUpdatedAt:
		sortBy(s, "i.updated_at", func(i *Issue) time.Time { return i.UpdatedAt })
	case byDeletedAt:
		sortBy(s, "i.deleted_at", func(i *Issue) time.Time { return *i.DeletedAt })
	case ByDueDate:
		sortByOptional(s, "i.due_date", "i.id", func(i *Issue) *store.Date { return i.DueDate },
			func(q *bun.SelectQuery, _ bool) { q.Where("i.due_date IS NOT NULL") },
			func(q *bun.SelectQuery) { q.Where("i.due_date IS NULL") })
	case ByCustomField:
		return s, sortByField(ctx, tx, s, *order.CustomFieldID)
	default:
		s.byRank, s.Stretches = true, []store.Stretch{store.By[string]("i.rank", "i.project_id")}
		s.Position = func(i *Issue) store.Position { return store.Position{Key: i.Rank, Tie: i.ProjectID} }
	}
	return s, nil
}

func sortBy[K any](s *sorting, column string, key func(*Issue) K) {
	s.Stretches = []store.Stretch{store.By[K](column, "i.id")}
	s.Position = func(i *Issue) store.Position { return store.Position{Key: key(i), Tie: i.ID} }
}

// sortByOptional puts the issues with no value last in both directions.
func sortByOptional[K any](s *sorting, column, tie string, key func(*Issue) *K, with func(q *bun.SelectQuery, sparse bool), without func(*bun.SelectQuery)) {
	s.Stretches = []store.Stretch{store.By[K](column, tie), valueless}
	s.Position = func(i *Issue) store.Position {
		if value := key(i); value != nil {
			return store.Position{Key: *value, Tie: i.ID}
		}
		return store.Position{Stretch: 1, Key: i.CreatedAt, Tie: i.ID}
	}
	s.shape = func(q *bun.SelectQuery, stretch store.Stretch, sparse bool) {
		if stretch.Key == column {
			with(q, sparse)
		} else {
			without(q)
		}
	}
}

func sortByField(ctx context.Context, tx *store.Tx, s *sorting, ref string) error {
	def, err := catalog.CustomFields.Find(ctx, tx, "orderBy.customFieldId", ref)
	if err != nil {
		return err
	}
	shown, err := enabled(ctx, tx, def)
	s.byField = true
	s.Name += " " + def.ID.String()
	sortByOptional(s, "v.sort_key", "v.issue_id", func(i *Issue) *string { return i.SortKey },
		// OFFSET fixes which side looks the other up. Left to the planner, a wrong guess compares every pair.
		func(q *bun.SelectQuery, sparse bool) {
			if q.ColumnExpr("v.sort_key").Where("?", shown); sparse {
				q.Join("CROSS JOIN LATERAL (? OFFSET 0) AS v", valueIn(def))
				return
			}
			q.ModelTableExpr("custom_field_value AS v, LATERAL (SELECT * FROM issue WHERE id = v.issue_id OFFSET 0) AS i").
				Where("v.field_id = ? AND v.project_id = part.project_id", def.ID)
		},
		func(q *bun.SelectQuery) {
			q.Where("NOT EXISTS (? AND ?)", valueIn(def), shown).ColumnExpr("NULL::text AS sort_key")
		})
	return err
}
