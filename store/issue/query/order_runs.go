package query

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/issue/rebalance"
	"github.com/docket/docket/store/textkey"
)

// runs sorts by the name of something that issues refer to, with no index of its own. A run is the issues of one project
// and status that share the value, which a board's indexes hold in the order of their ranks. issue_count lists the runs,
// and they are read in turn until the page is full.
//
// An issue's sort key is its run's, a space and its rank.
type runs struct {
	// facet is where issue_count has the runs, and column holds its value. Both are empty for statuses.
	facet  facet
	column string
	// name returns the text to sort a run i by, given its value.
	name func(value string) store.Query
}

// inRuns is the segment of the issues that have a value. Its tie is the project, in which alone a rank has a meaning.
var inRuns = store.By[string]("sort_key", "i.project_id")

func sortByStatus(ctx context.Context, tx *store.Tx, s *sorting) error {
	statuses, err := catalog.Statuses.Read(ctx, tx)
	if err != nil {
		return err
	}
	all := statuses.All()
	names := store.Map(all, func(s *catalog.Status) string {
		return fmt.Sprint(slices.Index(catalog.Categories, s.Category), textkey.Sort(s.Name))
	})
	sortByRuns(s, &runs{name: func(string) store.Query {
		return store.SQL("(?::text[])[array_position(?::uuid[], i.status_id)]", names, store.Map(all, store.IDOf))
	}})
	return nil
}

func sortByAssignee(s *sorting) {
	sortByRuns(s, &runs{facet: facet(issue.PerAssignee), column: "i.assignee_id", name: func(value string) store.Query {
		return store.SQL("(SELECT name_key || chr(1) || id FROM person WHERE id = " + value + "::uuid)")
	}})
	s.Segments, s.valueless = append(s.Segments, valueless), s.runs.facet.emptiness(true)
	s.shape = func(q *bun.SelectQuery, _ store.Segment, _ bool) {
		q.Where("i.assignee_id IS NULL").ColumnExpr("NULL::text AS sort_key")
	}
}

func sortByRuns(s *sorting, r *runs) {
	s.runs, s.Segments = r, []store.Segment{inRuns}
	s.Position = func(i *issue.Issue) store.Position {
		if i.SortKey == nil {
			return store.Position{Segment: 1, Key: i.CreatedAt, Tie: i.ID}
		}
		return store.Position{Key: *i.SortKey, Tie: i.ProjectID}
	}
}

// key returns the key of the run i. The character 1 ends a name, so that one comes before those that it starts.
func (r *runs) key(value string) store.Query {
	return store.SQL(`(? || chr(1) || i.project_id || i.status_id) COLLATE "C"`, r.name(value))
}

func splitKey(p *store.Position) (run, rank string) {
	key, _ := p.Key.(string)
	space := strings.LastIndexByte(key, ' ')
	return key[:max(space, 0)], key[space+1:]
}

// translateInRun is rebalance.Translate for a position in a run.
func translateInRun(ctx context.Context, tx *store.Tx, inputField string, p *store.Position) error {
	if p == nil || p.Segment > 0 {
		return nil
	}
	run, rank := splitKey(p)
	ranked := &store.Position{Key: rank, Tie: p.Tie}
	err := rebalance.Translate(ctx, tx, inputField, ranked)
	p.Key = fmt.Sprint(run, " ", ranked.Key)
	return err
}

// all gives each of a query's issues its sort key, and keeps those between the seek's bounds.
func (r *runs) all(q *bun.SelectQuery, seek store.Seek) *bun.SelectQuery {
	key := store.SQL("? || ' ' || i.rank", r.key(r.column))
	if r.column != "" {
		q.Where(r.column + " IS NOT NULL")
	}
	if seek.Low != nil {
		q.Where("? > ?", key, store.Bind(seek.Low.Key))
	}
	if seek.High != nil {
		q.Where("? < ?", key, store.Bind(seek.High.Key))
	}
	return q.ColumnExpr("? AS sort_key", key)
}

// first returns a query for the first issues of one part, given one for all of them.
func (r *runs) first(q *bun.SelectQuery, seek store.Seek) *bun.SelectQuery {
	listed := store.Bun.NewSelect().TableExpr(`(SELECT status_id, value, ? AS key FROM issue_count AS i WHERE project_id = part.project_id
		AND facet = ? AND status_id <> `+allStatuses+` AND issues > 0 OFFSET 0) AS run`, r.key("i.value"), string(r.facet)).OrderExpr(seek.Order("key"))
	if q.Where("i.status_id = run.status_id"); r.column != "" {
		q.Where(r.column + " = run.value::uuid")
	}
	if seek.Low != nil {
		run, rank := splitKey(seek.Low)
		listed.Where("key >= ?", run)
		q.Where("i.rank > CASE run.key WHEN ? THEN ? ELSE '' END", run, rank)
	}
	if seek.High != nil {
		run, rank := splitKey(seek.High)
		listed.Where("key <= ?", run)
		q.Where("i.rank < CASE run.key WHEN ? THEN ? ELSE '~' END", run, rank)
	}
	// A lateral join keeps the order of its sides. With an ORDER BY here, the planner might read every run before it stops.
	return store.Select[issue.Issue]().ColumnExpr("sort_key").ModelTableExpr(
		"(SELECT i.*, run.key || ' ' || i.rank AS sort_key FROM (? OFFSET 0) AS run, LATERAL (?) AS i LIMIT ?) AS i",
		listed, seek.Top(q, "i.rank"), store.Bind(seek.Limit))
}
