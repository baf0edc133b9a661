package migrations

import (
	"fmt"

	"github.com/docket/docket/store/textkey"
)

// pastASCII completes the condition that a text holds another character, in a database of any encoding.
const pastASCII = ` ~ '[^\x01-\x7f]'`

// stepsInGo holds the work that SQL cannot do, by the name of the step that it follows.
var stepsInGo = map[string]work{
	"computing the keys of people": recompute{
		table: "person", columns: []string{"name_key", "folded"},
		from:    "SELECT ctid, name, coalesce(email, '') FROM person",
		compute: func(name, email string) []string { return []string{textkey.Sort(name), textkey.Joined(name, email)} },
	}.run,
	"computing the keys of titles": recompute{
		table: "stored_issue", columns: []string{"title_key"},
		from:    "SELECT ctid, title, '' FROM stored_issue WHERE title_key" + pastASCII,
		compute: func(title, _ string) []string { return []string{textkey.Sort(title)} },
	}.run,
	"computing the keys of descriptions": recompute{
		table: "issue_text", columns: []string{"folded"},
		from: `SELECT ctid, (SELECT title FROM stored_issue WHERE (id, tenant) = (t.issue_id, t.tenant)), coalesce(description, '')
			FROM issue_text t WHERE folded` + pastASCII,
		compute: func(title, description string) []string { return []string{textkey.Joined(title, description)} },
	}.run,
	"computing the keys of custom text": recompute{
		table: "custom_field_value", columns: []string{"sort_key", "folded_text"},
		from: "SELECT ctid, value_text, '' FROM custom_field_value WHERE folded_text" + pastASCII,
		compute: func(text, _ string) []string {
			return []string{textkey.Sort(fmt.Sprintf("%.255s", text)), textkey.Match(text)}
		},
	}.run,
	"computing the keys of comments": recompute{
		table: "stored_comment", columns: []string{"folded"},
		from:    "SELECT ctid, body, '' FROM stored_comment WHERE body" + pastASCII,
		compute: func(body, _ string) []string { return []string{textkey.Match(body)} },
	}.run,
}
