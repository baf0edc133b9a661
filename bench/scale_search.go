package main

import (
	"context"
	"fmt"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
)

// plantWords gives one issue in ten the word jackson and another one in ten kerberos. Ten issues get both.
const plantWords = `UPDATE docket.issue_text SET description = concat(description, words), folded = folded || words
	FROM (SELECT id, CASE WHEN number <= 10 THEN ' kerberos, jackson' WHEN number % 10 = 1 THEN ' jackson' WHEN number % 10 = 2 THEN ' kerberos' END
		FROM docket.stored_issue) AS planted (id, words)
	WHERE issue_id = id AND words IS NOT NULL`

func searchScales() []scenario {
	return []scenario{
		searchScale("search-two-words", `{ searchIssues(query: "jackson kerberos", first: 20) { nodes { ...card } } }`),
		searchScale("filter-two-words", `{ issues(filter: {query: "jackson kerberos"}, first: 20) { nodes { ...card } } }`),
	}
}

// searchScale compares a query for two common words that are rare together, in projects of two sizes. Each is alone in a database.
func searchScale(name, query string) scenario {
	return scenario{"scale/" + name, func(ctx context.Context, r *rig) ([]report.Result, error) {
		defer r.closeTo(len(r.closers))
		contenders, err := each([]int{100, 2}, func(thousands int) (contender, error) {
			data := dataset{name: fmt.Sprint("words", thousands), projects: []project{{tenant: mainTenant, key: "WORDS", size: 1000 * thousands}}}
			database, err := r.withPlantedWords(ctx, data)
			if err != nil {
				return contender{}, err
			}
			s, err := r.serve(ctx, today, data.name, database)
			if err != nil {
				return contender{}, err
			}
			return r.caller(fmt.Sprint(thousands, ",000 issues"), mainTenant, always(load.GraphQL(query+card, nil)), s.docket), nil
		})
		if err != nil {
			return nil, err
		}
		return r.compare(ctx, 2, contenders, report.Target{Metric: report.P50, Against: contenders[1].name, Goal: 1.5})
	}}
}

func (r *rig) withPlantedWords(ctx context.Context, data dataset) (string, error) {
	upgraded, err := r.upgraded(ctx, today, data, nil)
	if err != nil {
		return "", err
	}
	return r.cached(ctx, data.name+"_planted_", upgraded+plantWords, "bench/seed", false, func(draft string) error {
		defer r.closeTo(len(r.closers))
		if err := r.copyDatabase(ctx, upgraded, draft); err != nil {
			return err
		}
		owner, err := r.connect(ctx, draft)
		if err != nil {
			return err
		}
		return execute(ctx, owner, plantWords, "VACUUM (FREEZE, ANALYZE)")
	})
}
