package change

import (
	"time"

	"github.com/docket/docket/store"
)

// logged is a change on its way into one project's log.
type logged struct {
	Change
	entries Span
}

// appendToLogs queues the changes for their projects' logs, a transfer for both.
func appendToLogs(tx *store.Tx, changes []Change, entries []Span) {
	numbered, parts := map[store.ID][]logged{}, map[store.ID][]logged{}
	for n, c := range changes {
		switch l := (logged{c, entries[n]}); {
		case c.InTrash:
		case c.Bulk:
			parts[c.ProjectID] = append(parts[c.ProjectID], l)
		default:
			numbered[c.ProjectID] = append(numbered[c.ProjectID], l)
			if left := c.former(Project); !left.IsZero() {
				numbered[left] = append(numbered[left], l)
			}
		}
	}
	for project, list := range numbered {
		appendNumbered(tx, project, list)
	}
	for project, list := range parts {
		tx.Queue(store.SQL(`INSERT INTO change_part (project_id, number, issue_id, first_entry, last_entry)
			SELECT project_id, last_change, issue_id, first_entry, last_entry FROM project_head, ? WHERE project_id = ?
			ON CONFLICT (project_id, number, issue_id, tenant)
			DO UPDATE SET first_entry = coalesce(change_part.first_entry, excluded.first_entry),
				last_entry = coalesce(excluded.last_entry, change_part.last_entry)`, asRows(list), project))
	}
}

func appendNumbered(tx *store.Tx, project store.ID, list []logged) {
	var head []int64
	store.QueueValues(tx, &head, store.SQL(`WITH head AS (
			UPDATE project_head SET last_change = last_change + ?1 WHERE project_id = ?0
			RETURNING project_id, last_change - ?1 AS before),
		logged AS (
			INSERT INTO change (project_id, number, actor_id, created_at, kind, issue_id, comment_id, imported, entries_at, first_entry, last_entry)
			SELECT project_id, before + n, ?3::uuid, ?4::timestamptz, kind, issue_id, comment_id, imported, entries_at, first_entry, last_entry
			FROM head, ?2)
		SELECT before + ?1 FROM head`, project, len(list), asRows(list), tx.UserID(), tx.Now()))
	tx.AfterCommit(func() {
		store.Local[watches](tx.DB()).committed(projectKey{tx.Actor.Tenant, project}, store.First(head))
	})
}

func asRows(list []logged) store.Query {
	return store.SQL(`unnest(?::text[], ?::uuid[], ?::uuid[], ?::boolean[], ?::timestamptz[], ?::uuid[], ?::uuid[])
		WITH ORDINALITY AS c (kind, issue_id, comment_id, imported, entries_at, first_entry, last_entry, n)`,
		store.Map(list, func(l logged) string { return string(l.Kind) }),
		store.Map(list, func(l logged) store.ID { return l.IssueID }),
		store.Map(list, func(l logged) store.ID { return l.CommentID }),
		store.Map(list, func(l logged) bool { return l.Imported }),
		store.Map(list, func(l logged) *time.Time { return l.entries.EntriesAt }),
		store.Map(list, func(l logged) store.ID { return l.entries.FirstEntry }),
		store.Map(list, func(l logged) store.ID { return l.entries.LastEntry }))
}
