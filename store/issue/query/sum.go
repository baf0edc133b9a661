package query

import (
	"context"
	"strconv"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
)

// estimateSum caps each estimate far above any real one, since an overflow would fail the whole response.
const estimateSum = "sum(least(i.estimate, 1e300))"

func (l *Listing) estimated() *bun.SelectQuery { return l.all().Where("i.estimate IS NOT NULL") }

// EstimateSums adds up the estimates of each list.
func (l *Listing) EstimateSums(ctx context.Context) ([]float64, error) {
	lists, err := store.Lists[counted](ctx, l.tx, len(l.scope.lists), l.scope.aggregate(l.estimated(), estimateSum, "amount AS estimate"))
	return store.Map(lists, func(rows []*counted) float64 {
		return total(store.Map(rows, func(c *counted) float64 { return c.Estimate }))
	}), err
}

// EstimateSums adds up the estimates of each of its groups, in one statement.
func (g *Grouped) EstimateSums(ctx context.Context, groups []*Group) ([]float64, error) {
	l := g.listing
	lists, err := store.Lists[counted](ctx, l.tx, len(l.scope.lists), l.aggregateBy(g.by, l.estimated(), estimateSum, "estimate"))
	sums := store.Map(lists, func(rows []*counted) map[valueInPart]float64 {
		byValue := make(map[valueInPart]float64, len(rows))
		for _, c := range rows {
			byValue[c.of(c.Value)] = c.Estimate
		}
		return byValue
	})
	return store.Map(groups, func(group *Group) float64 {
		return total(store.Map(group.parts, func(v valueInPart) float64 { return sums[group.list][v] }))
	}), err
}

// aggregateBy returns a row of the type counted for each part and value among some of the listing's issues, with an aggregate under a name.
func (l *Listing) aggregateBy(g *grouping, issues *bun.SelectQuery, aggregate, name string) store.Query {
	if issues.ColumnExpr(g.column + " AS value").GroupExpr(g.column); g.join != nil {
		issues.Join("LEFT JOIN ?", g.join)
	}
	return l.scope.aggregate(issues, aggregate, "part.project_id, part.key, coalesce(part.lane, '') AS lane, coalesce(value::text, '') AS value, amount AS "+name)
}

// total rounds to 12 digits, so that 0.1 and 0.2 make 0.3, in whatever order the rows were read.
func total(amounts []float64) (sum float64) {
	for _, amount := range amounts {
		sum += amount
	}
	sum, _ = strconv.ParseFloat(strconv.FormatFloat(sum, 'g', 12, 64), 64)
	return sum
}
