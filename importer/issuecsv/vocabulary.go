package issuecsv

import "strings"

// The status categories, in the order that work passes through them.
const (
	backlog   = "BACKLOG"
	todo      = "TODO"
	started   = "STARTED"
	done      = "DONE"
	cancelled = "CANCELLED"
)

var categoryOrder = []string{backlog, todo, started, done, cancelled}

// categories knows the names of Jira's and Docket's categories, and the statuses that trackers commonly have.
var categories = vocabulary(map[string]string{
	backlog: "backlog, triage, icebox",
	todo:    "todo, to do, to-do, new, open, reopened, unstarted, planned, ready, selected for development",
	started: "started, in progress, indeterminate, in development, doing, in review, review, code review, " +
		"under review, patch available, testing, in testing, qa, in qa, blocked",
	done:      "done, complete, completed, resolved, closed, fixed, released, shipped",
	cancelled: "cancelled, canceled, duplicate, rejected, declined, won't do, won't fix",
})

// priorities holds both of Jira's scales, where Major and Medium are the defaults, and Linear's.
var priorities = vocabulary(map[string]string{
	"NONE":   "none, no priority",
	"LOW":    "low, lowest, minor, trivial",
	"MEDIUM": "medium, normal, major",
	"HIGH":   "high, critical",
	"URGENT": "urgent, highest, blocker",
})

var sprintStates = vocabulary(map[string]string{"PLANNED": "planned", "ACTIVE": "active", "COMPLETED": "completed"})

// otherPriority keeps a priority that is on no known scale: P1 is the highest on some and the second on others.
var otherPriority = Field{Name: "Original priority", Kind: SingleSelect}

func vocabulary(words map[string]string) map[string]string {
	values := map[string]string{}
	for value, list := range words {
		for word := range strings.SplitSeq(list, ", ") {
			values[word] = value
		}
	}
	return values
}
