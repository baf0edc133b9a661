package issue

import (
	"context"

	"github.com/docket/docket/store"
)

// Holding is a set of stored issues that refer to something.
type Holding struct{ where store.Query }

// InStatus holds the issues of some projects that are in a status.
func InStatus(status store.ID, projects ...store.ID) Holding {
	return Holding{store.SQL("status_id = ? AND project_id = ANY(?)", status, projects)}
}

// OfType holds the issues of a type.
func OfType(issueType store.ID) Holding { return Holding{store.SQL("type_id = ?", issueType)} }

// WithLabel holds the issues with a label.
func WithLabel(label store.ID) Holding {
	return Holding{store.SQL("id IN (SELECT issue_id FROM issue_label WHERE label_id = ?)", label)}
}

// WithValue holds the issues with a value in a custom field.
func WithValue(field store.ID) Holding {
	return Holding{store.SQL("id IN (SELECT issue_id FROM custom_field_value WHERE field_id = ?)", field)}
}

// WithOption holds the issues whose value in a select field names an option.
func WithOption(option store.ID) Holding {
	return Holding{store.SQL("id IN (SELECT issue_id FROM custom_field_choice WHERE choice_id = ?)", option)}
}

// LinkedBy holds the issues at either end of a link of a type.
func LinkedBy(linkType store.ID) Holding {
	return Holding{store.SQL("id = ANY (ARRAY(SELECT unnest(ARRAY[source_id, target_id]) FROM stored_link WHERE type_id = ?))", linkType)}
}

// LinkedBothWays holds the issues that have a link of a type to an issue and another from it.
func LinkedBothWays(linkType store.ID) Holding {
	return Holding{store.SQL(`id = ANY (ARRAY(SELECT source_id FROM stored_link AS l WHERE type_id = ?
		AND EXISTS (SELECT FROM stored_link WHERE (source_id, target_id, type_id) = (l.target_id, l.source_id, l.type_id))))`, linkType)}
}

// Naming holds the issues that name a person as assignee or reporter, in a custom field, or as a comment's author.
func Naming(person store.ID) Holding {
	return Holding{store.SQL(`(assignee_id = ?0 OR reporter_id = ?0 OR id = ANY (ARRAY(
		SELECT issue_id FROM custom_field_choice WHERE choice_id = ?0 UNION SELECT issue_id FROM stored_comment WHERE author_id = ?0)))`, person)}
}

// Describe returns the issues in words, as in "3 issues, such as WEB-1 (1 in the trash)", or "" where there are none.
func (h Holding) Describe(ctx context.Context, tx *store.Tx) (string, error) {
	return store.Value[string](ctx, tx, store.PlanEachTime(store.SQL(`SELECT CASE count(*) WHEN 1 THEN 'the issue ' ELSE count(*) || ' issues, such as ' END || min(key)
			|| CASE count(deleted_at) WHEN 0 THEN '' ELSE ' (' || count(deleted_at) || ' in the trash)' END
		FROM stored_issue WHERE ? HAVING count(*) > 0`, h.where)))
}
