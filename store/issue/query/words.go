package query

import (
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

// Words are texts that an issue must all hold in its title or description. One that is its key or a former key
// counts as held, and so does its number unless it is a phrase.
type Words []issue.Word

// Texts returns each word's text.
func (w Words) Texts() []string {
	return store.Map(w, func(word issue.Word) string { return word.Text })
}

// Keys returns the words that have the form of an issue's key, as keys are stored.
func (w Words) Keys() []string {
	return store.Filter(store.Map(w.Texts(), issue.ParseKey), func(key string) bool { return key != "" })
}

// Patterns returns a LIKE pattern for each word.
func (w Words) Patterns() []string { return store.Unique(store.Map(w.Texts(), store.Containing)) }

// Condition returns the condition that the issue i holds the words.
func (w Words) Condition() store.Query {
	var all []store.Query
	var plain Words
	for _, word := range w {
		if key := issue.ParseKey(word.Text); key != "" {
			all = append(all, store.SQL("(i.id = (SELECT issue_id FROM issue_key WHERE key = ?) OR ?)", key, Words{word}.inText()))
		} else if number := numberIn(word); number > 0 {
			all = append(all, store.SQL("(i.number = ? OR ?)", number, Words{word}.inText()))
		} else {
			plain = append(plain, word)
		}
	}
	if plain != nil {
		all = append(all, plain.inText())
	}
	return join(all, "AND")
}

func (w Words) inText() store.Query {
	return store.SQL("(SELECT folded LIKE ALL(?) FROM issue_text WHERE issue_id = i.id)", w.Patterns())
}

// IDs selects the issues of some projects, deleted ones too, that hold the words. An id may come twice.
// most is the limit that Rare gives, or nil for all.
func (w Words) IDs(projects []store.ID, most *int) store.Query {
	ids := store.SQL("SELECT issues_with_text(?, ?, ?)", w.Patterns(), projects, most)
	if named := w.Named(projects); named != nil {
		return store.SQL("? UNION ALL ?", ids, named)
	}
	return ids
}

// Named selects those of IDs whose key or number is among the words. It is nil where no word could be either.
func (w Words) Named(projects []store.ID) store.Query {
	var candidates []store.Query
	if keys := w.Keys(); keys != nil {
		candidates = append(candidates, store.SQL("ARRAY(SELECT issue_id FROM issue_key WHERE key = ANY(?))", keys))
	}
	if numbers := store.Filter(store.Map(w, numberIn), func(n int) bool { return n > 0 }); numbers != nil {
		// The index of numbers leaves out the trash, which has one of its own.
		for _, state := range []string{"NULL", "NOT NULL"} {
			candidates = append(candidates, store.SQL(
				"ARRAY(SELECT id FROM stored_issue WHERE project_id = ANY(?) AND number = ANY(?) AND deleted_at IS "+state+")", projects, numbers))
		}
	}
	if candidates == nil {
		return nil
	}
	return store.SQL(`SELECT i.id FROM unnest(?) AS named (id), LATERAL (SELECT * FROM stored_issue WHERE id = named.id OFFSET 0) AS i
		WHERE i.project_id = ANY(?) AND ?`, join(candidates, "||"), projects, w.Condition())
}

func numberIn(word issue.Word) int {
	if word.Phrase {
		return 0
	}
	return issue.ParseNumber(word.Text)
}
