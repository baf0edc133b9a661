package main

import (
	"context"

	"github.com/docket/docket/bench/report"
)

func writes() []scenario { return []scenario{{"write/drag", drag}} }

func drag(ctx context.Context, r *rig) ([]report.Result, error) {
	d, err := r.dragger(ctx, r.site, big)
	if err != nil {
		return nil, err
	}
	return r.compare(ctx, headline, []contender{r.caller(docket, mainTenant, d.next, r.docket)})
}
