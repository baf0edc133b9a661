package upgrade

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
)

// The moments of an issue's history, besides n for its nth change of status.
const never, creation = -1, 0

// moments says, for a time field of Issue, at which moment each issue of the story has it.
// A field that an upgrade derives from history gets a row here; doc.go says what happened to each issue.
var moments = map[string]map[string]int{
	"createdAt": {"WEB-2": creation, "WEB-5": creation, "OLD-1": creation},
	"updatedAt": {"WEB-10": 2, "WEB-17": 1},
	"deletedAt": {"WEB-14": never},
	// What WEB-8 and WEB-10 passed through has been deleted, and OLD's issues were started and completed elsewhere.
	"startedAt": {
		"WEB-1": never, "WEB-2": 2, "WEB-3": 1, "WEB-4": 1, "WEB-5": never, "WEB-6": creation, "WEB-7": never, "WEB-8": never,
		"WEB-10": never, "WEB-17": never, "OPS-1": 1, "OLD-1": never, "OLD-2": never,
	},
	"completedAt": {
		"WEB-1": never, "WEB-2": 4, "WEB-3": never, "WEB-4": 4, "WEB-5": creation, "WEB-7": 1, "WEB-9": 1, "WEB-10": never,
		"WEB-17": 1, "OPS-3": 1, "OLD-1": never, "OLD-2": never,
	},
}

func derivedFields(t *testing.T, ana *graphtest.Client) {
	for field, issues := range moments {
		for key, moment := range issues {
			issue := ana.Do(fmt.Sprintf(`{ issue(id: %q, includeDeleted: true) { time: %s activity { nodes { kind createdAt } } } }`, key, field)).Get("issue")
			history := issue.Get("activity.nodes")
			times := append(history.Get(`#(kind=="CREATED")#.createdAt`).Array(), history.Get(`#(kind=="STATUS_CHANGED")#.createdAt`).Array()...)
			want := "null"
			if moment != never {
				require.Less(t, moment, len(times), key)
				want = times[moment].Raw
			}
			assert.Equal(t, want, issue.Get("time").Raw, "%s of %s", field, key)
		}
	}
}
