package scenarios

import (
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/ledger"
)

func workspaceAttempts(p project) map[string]attempt {
	ops := vars{"workspaceId": "ops"}
	binding := vars{"workspaceId": "ops", "tracker": "DOCKET", "project": p.sibling("OPS").ID}
	// No workspace is bound to this tracker, so nothing calls it.
	credentials := vars{"tracker": "GITEA", "baseUrl": "https://tracker.example", "token": secret}
	p.do("setTrackerCredentials", credentials)
	id := p.Mutate("bindTracker", binding, "workspace { id }").Get("workspace.id").Str
	p.do("fileTrackerItem", vars{"workspaceId": id, "key": secret, "chain": secret, "title": secret})
	_, err := store.Write(p.T.Context(), p.DB, p.Actor, func(tx *store.Tx) (*ledger.Workspace, error) {
		w, err := ledger.Lock(p.T.Context(), tx, store.ParseID(id))
		if err != nil {
			return nil, err
		}
		ledger.BuryUnreadable(tx, w, "1", secret, []byte(secret))
		return w, ledger.Publish(p.T.Context(), tx, w, []ledger.Event{{ID: store.NewID(), Kind: "ITEM_CREATED", To: new(secret)}})
	})
	require.NoError(p.T, err)
	letter := with(ops, "eventId", p.Do(`{ workspace(id: "ops") { trackerStatus { deadLetters { nodes { eventId } } } } }`).
		Get("workspace.trackerStatus.deadLetters.nodes.0.eventId").Str)

	const fields = "{ trackerItems { nodes { key } } trackerEvents { nodes { to } } trackerStatus { deadLetters { nodes { payload } } } }"
	admin := func(input vars) attempt { return attempt{need: access.Admin, input: input, byGrant: true} }
	operator := func(input vars) attempt { return attempt{need: access.Operator, input: input, byGrant: true} }
	return map[string]attempt{
		"workspaces": {query: "{ workspaces " + fields + " }"},
		"workspace": {query: `{ byKey: workspace(id: "ops") ` + fields + ` byID: workspace(id: "` + id + `") ` + fields +
			` node(id: "` + id + `") { ... on Workspace ` + fields + ` } }`},

		"setTrackerCredentials":    admin(with(credentials, "token", "other")),
		"removeTrackerCredentials": admin(vars{"tracker": "GITEA"}),
		"bindTracker":              admin(with(binding, "labels", []string{"new"})),
		"unbindTracker":            admin(ops),
		"setTrackerEnabled":        admin(vars{"workspaceId": id, "enabled": false}),
		"fileTrackerItem":          operator(vars{"workspaceId": id, "key": "new", "chain": "new", "title": "New"}),
		"commentOnTrackerItem":     operator(vars{"workspaceId": "ops", "itemKey": secret, "key": "new", "chain": "new", "body": "New"}),
		"updateTrackerItem":        operator(vars{"workspaceId": "ops", "itemKey": secret, "title": "New"}),
		"retryDeadLetter":          operator(letter),
		"discardDeadLetter":        operator(letter),
	}
}
