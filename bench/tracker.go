package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/ledger"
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
		for _, items := range []int{100, 10_000} {
			all = append(all, trackerRead(q, items))
		}
	}
	return all
}

// trackerRead times a query about a workspace whose runs have filed 20 items each. Each size has a tenant of its own.
func trackerRead(q read, items int) scenario {
	return scenario{fmt.Sprintf("tracker/%s-%d", q.name, items), func(ctx context.Context, r *rig) ([]report.Result, error) {
		tenant := fmt.Sprint("ledger-", items)
		if _, err := store.Write(ctx, r.db, access.System(tenant), func(tx *store.Tx) (*ledger.Workspace, error) {
			return fillLedger(ctx, tx, items)
		}); err != nil {
			return nil, err
		}
		if err := execute(ctx, r.owner, "VACUUM ANALYZE docket.tracker_item, docket.tracker_chain"); err != nil {
			return nil, err
		}
		contenders, err := r.besidePeer(ctx, tenant, access.Admin, q, func(query string, _ bool) func([]byte) load.Request {
			return always(load.GraphQL(query, nil))
		})
		if err != nil {
			return nil, err
		}
		return r.compare(ctx, 1, contenders, twiceThePeer)
	}}
}

// fillLedger leaves the connector switched off, so that nothing calls the made-up tracker.
func fillLedger(ctx context.Context, tx *store.Tx, items int) (*ledger.Workspace, error) {
	if present, err := ledger.Workspaces(ctx, tx); err != nil || len(present) > 0 {
		return store.First(present), err
	}
	w, err := ledger.Bind(ctx, tx, "ops", ledger.Binding{Tracker: ledger.Gitea, Project: "acme/ops", ProjectID: "1"})
	if err != nil {
		return nil, err
	}
	for n := range items {
		claim := w.ItemClaim(fmt.Sprint("alert/", n), fmt.Sprint("run-", n/20))
		ledger.Record(tx, &claim, w.Binding, strconv.Itoa(n+1), n+1, fmt.Sprint("acme/ops#", n+1))
	}
	if err := ledger.SaveCredential(tx, ledger.Credential{Tracker: ledger.Gitea, BaseURL: "https://git.example", Sealed: []byte{0}}); err != nil {
		return nil, err
	}
	tx.Queue(store.SQL("UPDATE tracker_follower SET cursor_at = now(), swept_at = now(), read_at = now()"))
	return ledger.Switch(ctx, tx, ledger.SwitchInput{WorkspaceID: "ops"})
}

// deadLetter gives a workspace a dead letter, and answers its id.
func (r *rig) deadLetter(ctx context.Context, workspace string) (string, error) {
	return store.Write(ctx, r.db, access.System(mainTenant), func(tx *store.Tx) (string, error) {
		w, err := ledger.Find(ctx, tx, "workspaceId", workspace, access.Admin)
		if err != nil {
			return "", err
		}
		ledger.BuryUnreadable(tx, w, store.NewID().String(), "unreadable", []byte("{}"))
		return store.Value[string](ctx, tx, store.SQL("SELECT event_id::text FROM tracker_dead_letter WHERE workspace_id = ? AND payload IS NOT NULL", w.ID))
	})
}
