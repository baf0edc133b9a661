package seed

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/docket/docket/bench/load"
)

// ledgerRows leave the connector switched off, so that nothing calls the made-up tracker.
const ledgerRows = `SET LOCAL search_path = docket; SET LOCAL docket.tenant = '%[1]s';
	INSERT INTO workspace (id, key) VALUES ('%[2]s', 'ops') ON CONFLICT DO NOTHING;
	UPDATE workspace SET in_use = true, enabled = false, tracker = 'GITEA', project = 'acme/ops', project_id = '1', filed = %[3]d
		WHERE id = '%[2]s' AND tenant = '%[1]s';
	INSERT INTO tracker_credential (tracker, base_url, api_url, workspace_slug, sealed) VALUES ('GITEA', 'https://git.example', '', '', '\x00');
	INSERT INTO tracker_follower (workspace_id, cursor_at, swept_at, read_at) VALUES ('%[2]s', now(), now(), now());
	INSERT INTO tracker_item (id, workspace_id, key, tracker, project_id, item_id, number, name, chains)
		SELECT gen_random_uuid(), '%[2]s', 'alert/' || n, 'GITEA', '1', n + 1, n + 1, 'acme/ops#' || n + 1, ARRAY['run-' || n / 20]
		FROM generate_series(0, %[3]d - 1) AS n;
	INSERT INTO tracker_chain (workspace_id, chain, filed_id) SELECT workspace_id, chains[1], id FROM tracker_item WHERE tenant = '%[1]s';
	INSERT INTO tracker_claim (id, workspace_id, key, chain, filed_id, done, held_until)
		SELECT id, workspace_id, key, chains[1], id, true, now() FROM tracker_item WHERE tenant = '%[1]s'`

// Ledger gives a tenant the workspace ops, whose runs have filed 20 items each.
func Ledger(ctx context.Context, db *pgxpool.Pool, api load.Endpoint, tenant string, items int) error {
	var data struct{ Workspace Named }
	if err := api.Query(ctx, `{ workspace(id: "ops") { id } }`, nil, &data); err != nil {
		return err
	}
	_, err := db.Exec(ctx, fmt.Sprintf(ledgerRows, tenant, data.Workspace.ID, items))
	return err
}
