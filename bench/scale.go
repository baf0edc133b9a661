package main

import (
	"context"

	"github.com/docket/docket/bench/report"
)

func scales() []scenario {
	return []scenario{
		scale("first-page", page("rank", "RANK", "first").docket),
		scale("last-page", page("rank", "RANK", "last").docket),
		scale("issue", oneIssue.docket),
		scale("drag", ""),
	}
}

// scale compares a query, or with none a drag, in the huge project and the small one. Each is alone in a database.
// An earlier commit runs on the huge one.
func scale(name, query string) scenario {
	type side struct {
		name  string
		build build
		data  dataset
	}
	return scenario{"scale/" + name, func(ctx context.Context, r *rig) ([]report.Result, error) {
		defer r.closeTo(len(r.closers))
		source := r.drags
		if query != "" {
			source = r.reading(query)
		}
		sides := []side{{"1,000,000 issues", today, hugeAlone}, {"1,000 issues", today, smallAlone}}
		for _, earlier := range r.builds[1:] {
			sides = append(sides, side{earlier.name, earlier, hugeAlone})
		}
		contenders, err := each(sides, func(side side) (contender, error) {
			// The huge one is too large to copy for each run, so all keep their drags.
			database, err := r.upgraded(ctx, side.build, side.data, nil)
			if err != nil {
				return contender{}, err
			}
			s, err := r.serve(ctx, side.build, side.data.name, database)
			if err != nil {
				return contender{}, err
			}
			next, err := source(ctx, s, side.data.projects[0])
			return r.caller(side.name, mainTenant, next, s.docket), err
		})
		if err != nil {
			return nil, err
		}
		return r.compare(ctx, 2, contenders, report.Target{Metric: report.P50, Against: sides[1].name, Goal: 1.5})
	}}
}
