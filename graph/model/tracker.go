package model

import "github.com/docket/docket/store/ledger"

// The connections and edges of a workspace.
type (
	TrackerItemConnection  = Connection[*ledger.Item]
	TrackerItemEdge        = Edge[*ledger.Item]
	TrackerEventConnection = Connection[*ledger.Event]
	TrackerEventEdge       = Edge[*ledger.Event]
	DeadLetterConnection   = Connection[*ledger.DeadLetter]
	DeadLetterEdge         = Edge[*ledger.DeadLetter]
)
