package query

import "github.com/docket/docket/store"

// Anywhere is Words that may also all be in any one comment. Words that are spread over several comments
// would be in several entries of the index, which could then not intersect them.
type Anywhere Words

// Condition returns the condition that the issue i holds the words.
func (a Anywhere) Condition() store.Query {
	return store.SQL(`(? OR EXISTS (SELECT FROM stored_comment WHERE issue_id = i.id AND searched(folded, body) LIKE ALL(?) OFFSET 0))`,
		Words(a).Condition(), Words(a).Patterns())
}

// IDs is Words.IDs with the comments.
func (a Anywhere) IDs(projects []store.ID, most *int) store.Query {
	// Where the text alone is common, there is no point in asking for comments.
	return store.SQL(`WITH in_text (id) AS (?) SELECT id FROM in_text
		UNION ALL SELECT issues_with_comment(?, ?, ?) WHERE NOT EXISTS (SELECT FROM in_text WHERE id IS NULL)`,
		Words(a).IDs(projects, most), Words(a).Patterns(), projects, most)
}
