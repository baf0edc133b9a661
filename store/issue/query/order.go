package query

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/textkey"
)

// sorting is an order with what its statements need.
type sorting struct {
	store.Order[*issue.Issue]
	byRank, byField, unindexed bool
	runs                       *runs
	shape                      shaper
	// valueless counts the issues with no value to sort by, in an order that has any.
	valueless *counter
}

// A shaper limits a query to the rows of one segment. With sparse set, it starts from the matches of a filter, not from the order.
type shaper func(q *bun.SelectQuery, segment store.Segment, sparse bool)

// valueless follows the issues that have a value to sort by.
var valueless = store.By[time.Time]("i.created_at", "i.id")

func sortingOf(ctx context.Context, tx *store.Tx, scope Scope, given *issue.Order) (*sorting, error) {
	order := *cmp.Or(given, &issue.Order{Field: issue.ByRank, Direction: issue.Ascending})
	if scope.trash {
		order = issue.Order{Field: issue.ByDeletedAt, Direction: issue.Descending}
	}
	if (order.Field == issue.ByCustomField) != (order.CustomFieldID != nil) {
		return nil, fault.Invalid("orderBy.customFieldId", "Give customFieldId with the field CUSTOM_FIELD, and only then.")
	}
	s := &sorting{shape: func(*bun.SelectQuery, store.Segment, bool) {}}
	s.Name, s.Descending = string(order.Field)+" "+string(order.Direction), order.Direction == issue.Descending

	f := store.First(store.Filter(issue.Fields, func(f *issue.FieldDef) bool { return f.Order == order.Field }))
	switch order.Field {
	case issue.ByCustomField:
		return s, sortByField(ctx, tx, s, *order.CustomFieldID)
	case issue.ByStatus:
		return s, sortByStatus(ctx, tx, s)
	case issue.ByAssignee:
		sortByAssignee(s)
		return s, nil
	case issue.ByRank:
		s.byRank, s.Segments = true, []store.Segment{store.By[string]("i.rank", "i.project_id")}
		s.Position = func(i *issue.Issue) store.Position { return store.Position{Key: i.Rank, Tie: i.ProjectID} }
		return s, nil
	}
	// A cursor's key has the type of its column, so that one out of range is refused as a bad cursor.
	switch f.In(&issue.Issue{}).(type) {
	case *string:
		sortBy(s, "i."+f.SortColumn, func(i *issue.Issue) string { return textkey.Sort(*issue.ValueIn[string](f, i)) })
		s.Segments[0] = s.Segments[0].OfText()
	case *int:
		sortBy(s, "i."+f.Column, func(i *issue.Issue) int32 { return int32(*issue.ValueIn[int](f, i)) })
	case *issue.Priority:
		sortBy(s, "i."+f.Column, func(i *issue.Issue) int16 { return int16(*issue.ValueIn[issue.Priority](f, i)) })
	case *time.Time:
		sortBy(s, "i."+f.Column, func(i *issue.Issue) time.Time { return *issue.ValueIn[time.Time](f, i) })
	case **time.Time:
		sortByNullable[time.Time](s, f)
	case **float64:
		sortByNullable[float64](s, f)
	case **store.Date:
		sortByNullable[store.Date](s, f)
	default:
		return nil, fmt.Errorf("issues cannot be sorted by the type of %s", f.Key)
	}
	if scope.trash { // Every issue there has a time of deletion.
		s.Segments = s.Segments[:1]
	}
	return s, nil
}

func sortBy[K any](s *sorting, column string, key func(*issue.Issue) K) {
	s.Segments = []store.Segment{store.By[K](column, "i.id")}
	s.Position = func(i *issue.Issue) store.Position { return store.Position{Key: key(i), Tie: i.ID} }
}

func sortByNullable[K any](s *sorting, f *issue.FieldDef) {
	column := "i." + f.Column
	s.valueless, s.unindexed = facet(f.Column).emptiness(true), f.Unindexed
	sortByOptional(s, column, "i.id", func(i *issue.Issue) *K { return issue.ValueIn[K](f, i) },
		func(q *bun.SelectQuery, _ bool) { q.Where(column + " IS NOT NULL") },
		func(q *bun.SelectQuery) { q.Where(column + " IS NULL") })
}

// sortByOptional puts the issues with no value last in both directions.
func sortByOptional[K any](s *sorting, column, tie string, key func(*issue.Issue) *K, with func(q *bun.SelectQuery, sparse bool), without func(*bun.SelectQuery)) {
	s.Segments = []store.Segment{store.By[K](column, tie), valueless}
	s.Position = func(i *issue.Issue) store.Position {
		if value := key(i); value != nil {
			return store.Position{Key: *value, Tie: i.ID}
		}
		return store.Position{Segment: 1, Key: i.CreatedAt, Tie: i.ID}
	}
	s.shape = func(q *bun.SelectQuery, segment store.Segment, sparse bool) {
		if segment.Key == column {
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
	s.byField, s.valueless = true, facet(def.ID.String()).valueless(shown)
	s.Name += " " + def.ID.String()
	sortByOptional(s, "v.sort_key", "v.issue_id", func(i *issue.Issue) *string { return i.SortKey },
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
	s.Segments[0] = s.Segments[0].OfText()
	return err
}
