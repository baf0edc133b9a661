package issuecsv

import "strings"

var jira = &format{
	name: "Jira",
	names: map[string]meaning{
		"summary":         {role: title},
		"issue key":       {role: key},
		"work item key":   {role: key},
		"key":             {role: key},
		"issue id":        {role: id},
		"work item id":    {role: id},
		"issue type":      {role: issueType},
		"work type":       {role: issueType},
		"type":            {role: issueType},
		"project name":    {role: project},
		"description":     {role: description},
		"status":          {role: status},
		"status category": {role: category},
		"priority":        {role: priority},
		"assignee":        {role: assignee},
		"assignee id":     {role: assigneeID},
		"reporter":        {role: reporter},
		"reporter id":     {role: reporterID},
		"creator":         {role: creator},
		"creator id":      {role: creatorID},
		"labels":          {role: labels},
		"due date":        {role: due},
		"due":             {role: due},
		"story points":    {role: estimate},
		"sprint":          {role: sprint},
		"rank":            {role: rank},
		"created":         {role: created},
		"updated":         {role: updated},
		"parent key":      {role: parentKey},
		"parent":          {role: parentID},
		"parent id":       {role: parentID},
		"epic link":       {role: epic},
		"comment":         {role: comments},

		"resolution":        {role: custom, name: "Resolution", kind: SingleSelect},
		"resolved":          {role: custom, name: "Resolved", kind: Date, moment: true, implies: done},
		"environment":       {role: custom, name: "Environment", kind: Text},
		"components":        {role: custom, name: "Components", kind: MultiSelect},
		"component/s":       {role: custom, name: "Components", kind: MultiSelect},
		"fix versions":      {role: custom, name: "Fix versions", kind: MultiSelect},
		"fix version/s":     {role: custom, name: "Fix versions", kind: MultiSelect},
		"affects versions":  {role: custom, name: "Affects versions", kind: MultiSelect},
		"affects version/s": {role: custom, name: "Affects versions", kind: MultiSelect},
	},
	bracketed: jiraBracketed,
	recognises: func(l *layout) bool {
		return l.count(title) == 1 && l.count(key, id, issueType, status, priority, description, created, assignee, labels) > 0
	},
	// Jira repeats the header for several values.
	split:    func(cell string) ([]string, error) { return []string{cell}, nil },
	comments: jiraComment,
}

func jiraBracketed(start, name string) meaning {
	switch start {
	case "outward issue link", "outward work item link":
		return meaning{role: outward, name: name}
	case "inward issue link", "inward work item link":
		return meaning{role: inward, name: name}
	case "custom field":
		return jiraCustomField(name)
	default:
		return meaning{}
	}
}

// jiraCustomField sorts out what Jira calls a custom field: some are built into Docket, and some are Jira's bookkeeping.
func jiraCustomField(name string) meaning {
	switch folded := fold(name); folded {
	case "rank":
		return meaning{role: rank}
	case "epic link", "parent link":
		return meaning{role: epic}
	case "story points", "story point estimate":
		return meaning{role: estimate}
	case "sprint":
		return meaning{role: sprint}
	case "", "development", "epic color", "epic colour", "issue color", "global rank", "rank (obsolete)":
		return meaning{}
	default:
		if strings.HasPrefix(folded, "[chart]") {
			return meaning{}
		}
		return meaning{role: custom, name: name}
	}
}

// jiraComment reads date;author;body. A cell that does not start with a date is all body.
func jiraComment(r *row, c *column, cell string) []Comment {
	parts := strings.SplitN(cell, ";", 3)
	if _, ok := splitDate(parts[0]); !ok || len(parts) < 3 {
		return []Comment{{Body: cell}}
	}
	return []Comment{{
		Created: r.instant(c, parts[0]),
		Author:  r.person(c, parts[1], "", ""),
		Body:    parts[2],
	}}
}
