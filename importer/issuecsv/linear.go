package issuecsv

import "strings"

var linear = &format{
	name: "Linear",
	names: map[string]meaning{
		"id":           {role: key},
		"uuid":         {role: id},
		"team":         {role: project},
		"title":        {role: title},
		"description":  {role: description},
		"status":       {role: status},
		"estimate":     {role: estimate},
		"priority":     {role: priority},
		"creator":      {role: reporter},
		"assignee":     {role: assignee},
		"labels":       {role: labels},
		"cycle number": {role: sprintNumber},
		"cycle name":   {role: sprint},
		"cycle start":  {role: sprintStart, moment: true},
		"cycle end":    {role: sprintEnd, moment: true},
		"created":      {role: created},
		"updated":      {role: updated},
		"due date":     {role: due},
		"parent issue": {role: parentKey},
		"related to":   {role: outward, name: "Relates"},
		"blocked by":   {role: inward, name: "Blocks"},
		"duplicate of": {role: outward, name: "Duplicates"},

		"project":           {role: custom, name: "Linear project", kind: SingleSelect},
		"project milestone": {role: custom, name: "Milestone", kind: SingleSelect},
		"initiatives":       {role: custom, name: "Initiatives", kind: MultiSelect},
		"roadmaps":          {role: custom, name: "Roadmaps", kind: MultiSelect},
		"started":           {role: custom, name: "Started", kind: Date, moment: true, implies: started},
		"completed":         {role: custom, name: "Completed", kind: Date, moment: true, implies: done},
		"canceled":          {role: custom, name: "Canceled", kind: Date, moment: true, implies: cancelled},
		"archived":          {role: custom, name: "Archived", kind: Date, moment: true},
	},
	recognises: func(l *layout) bool { return l.count(title) == 1 && l.count(key, project, status) >= 2 },
	guarded:    true,
	ragged:     true,
	split:      func(cell string) ([]string, error) { return strings.Split(cell, ", "), nil },
}
