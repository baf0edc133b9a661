package main

import (
	"context"
	"fmt"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/store/access"
)

func trackerReads() (all []scenario) {
	const item = "{ name key link deleted chains }"
	queries := []read{
		{"run", `{ workspace(id: "ops") { trackerItems(chain: "run-3") { totalCount nodes ` + item + ` } } }`,
			`{ workspaceByKey(wanted: "ops") { chainCount(wanted: "run-3") chainItems(wanted: "run-3") ` + item + ` } }`},
		{"items", `{ workspace(id: "ops") { trackerItems { totalCount nodes ` + item + ` } } }`,
			`{ workspaceByKey(wanted: "ops") { itemCount items ` + item + ` } }`},
		{"status", `{ workspace(id: "ops") { trackerStatus { enabled binding { project labels } reading { cursorAt sweptAt readAt }
				lastError filedCount deadLetters { totalCount } writes { name count } } } }`,
			`{ workspaceByKey(wanted: "ops") { enabled project labels cursorAt sweptAt readAt lastError itemCount deadCount writes { name count } } }`},
	}
	for _, q := range queries {
		for _, items := range usual.ledgers {
			all = append(all, trackerRead(q, items))
		}
	}
	return all
}

// trackerRead times a query about a workspace whose runs have filed 20 items each. Each size has a tenant of its own.
func trackerRead(q read, items int) scenario {
	return scenario{fmt.Sprintf("tracker/%s-%d", q.name, items), func(ctx context.Context, r *rig) ([]report.Result, error) {
		contenders, err := r.besidePeer(ctx, ledgerTenant(items), access.Admin, q, func(query string, _ bool) func([]byte) load.Request {
			return always(load.GraphQL(query, nil))
		})
		if err != nil {
			return nil, err
		}
		return r.compare(ctx, 1, contenders, twiceThePeer)
	}}
}

func ledgerTenant(items int) string { return fmt.Sprint("ledger-", items) }

// deadLetter gives a workspace a dead letter, and returns its id.
func (s *site) deadLetter(ctx context.Context, workspace string) (id string, err error) {
	err = s.owner.QueryRow(ctx, `INSERT INTO docket.tracker_dead_letter (tenant, workspace_id, event_id, stage, item_id, error, payload)
		SELECT tenant, id, gen_random_uuid(), 'decoding', gen_random_uuid(), 'unreadable', '{}' FROM docket.workspace WHERE tenant = $1 AND key = $2
		RETURNING event_id::text`, mainTenant, workspace).Scan(&id)
	return id, err
}
