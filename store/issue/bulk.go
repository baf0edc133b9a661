package issue

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/activity"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/sprint"
)

// The functions here change any number of issues, deleted ones too, when something that they refer to goes away.
// The caller holds their projects' locks and records PROJECT_CHANGED.

// rewrite changes the stored issues that match, in one statement, and answers them as they then are.
func rewrite(ctx context.Context, tx *store.Tx, set, where store.Query) ([]*Issue, error) {
	return store.All[Issue](ctx, tx, store.Bun.NewUpdate().Model((*Issue)(nil)).ModelTableExpr("stored_issue AS i").
		Set("?, version = version + 1, edited_version = version + 1, updated_at = ?", set, tx.Now()).Where("?", where).Returning("?Columns"))
}

func rewriteAll(ctx context.Context, tx *store.Tx, set, where store.Query, formerStatus store.ID, entry func(store.ID) *activity.Activity) ([]*Issue, error) {
	issues, err := rewrite(ctx, tx, set, where)
	store.Insert(tx, store.Map(issues, func(i *Issue) *activity.Activity { return entry(i.ID) })...)
	live := store.Filter(issues, func(i *Issue) bool { return i.DeletedAt == nil })
	change.Record(tx, store.Map(live, func(i *Issue) change.Change {
		return change.Change{Kind: change.IssueUpdated, ProjectID: i.ProjectID, IssueID: i.ID, Edited: true, FormerStatusID: formerStatus, Bulk: true}
	})...)
	return issues, err
}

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
	return Holding{store.SQL("id = ANY (ARRAY(SELECT issue_id FROM issue_label WHERE label_id = ?))", label)}
}

// WithValue holds the issues with a value in a custom field.
func WithValue(field store.ID) Holding {
	return Holding{store.SQL("id = ANY (ARRAY(SELECT issue_id FROM custom_field_value WHERE field_id = ?))", field)}
}

// WithOption holds the issues whose value in a select field names an option.
func WithOption(option store.ID) Holding {
	return Holding{store.SQL("id = ANY (ARRAY(SELECT issue_id FROM custom_field_choice WHERE choice_id = ?))", option)}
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

// Describe answers the issues in words, as in "3 issues, such as WEB-1 (1 in the trash)", or "" where there are none.
func (h Holding) Describe(ctx context.Context, tx *store.Tx) (string, error) {
	return store.Value[string](ctx, tx, store.SQL(`SELECT CASE count(*) WHEN 1 THEN 'the issue ' ELSE count(*) || ' issues, such as ' END || min(key)
			|| CASE count(deleted_at) WHEN 0 THEN '' ELSE ' (' || count(deleted_at) || ' in the trash)' END
		FROM stored_issue WHERE ? HAVING count(*) > 0`, h.where))
}

// ReplaceStatus puts the issues of some projects that are in one status in another, whatever their workflow's transitions.
func ReplaceStatus(ctx context.Context, tx *store.Tx, from, to *catalog.Status, projects ...store.ID) error {
	_, err := rewriteAll(ctx, tx, store.SQL("status_id = ?", to.ID), InStatus(from.ID, projects...).where, from.ID, func(id store.ID) *activity.Activity {
		return activity.New(tx, id, activity.StatusChanged, activity.Ref(from.ID, from.Name), activity.Ref(to.ID, to.Name))
	})
	return err
}

// ReplaceType gives the issues of one type another. Their parents stay.
func ReplaceType(ctx context.Context, tx *store.Tx, from, to *catalog.IssueType) error {
	_, err := rewriteAll(ctx, tx, store.SQL("type_id = ?", to.ID), OfType(from.ID).where, store.ID{}, func(id store.ID) *activity.Activity {
		return typeField.Changed(tx, id, activity.Ref(from.ID, from.Name), activity.Ref(to.ID, to.Name))
	})
	return err
}

// ReplaceLabel takes a label off every issue and, unless to is nil, puts another on those that lack it.
func ReplaceLabel(ctx context.Context, tx *store.Tx, from, to *catalog.Label) error {
	removed := func(id store.ID) *activity.Activity {
		return labelsField.Changed(tx, id, activity.Ref(from.ID, from.Name), nil)
	}
	holders := WithLabel(from.ID).where
	if to != nil {
		relabelled, err := rewriteAll(ctx, tx, store.SQL("label_ids = array_replace(label_ids, ?, ?)", from.ID, to.ID),
			store.SQL("? AND ? <> ALL (label_ids)", holders, to.ID), store.ID{}, removed)
		if err != nil {
			return err
		}
		store.Insert(tx, store.Map(relabelled, func(i *Issue) *activity.Activity {
			return labelsField.Changed(tx, i.ID, nil, activity.Ref(to.ID, to.Name))
		})...)
	}
	_, err := rewriteAll(ctx, tx, store.SQL("label_ids = array_remove(label_ids, ?)", from.ID), holders, store.ID{}, removed)
	return err
}

// ReplaceOption puts one option of a select field in another's place in every value. The caller then has the values sorted again.
func ReplaceOption(ctx context.Context, tx *store.Tx, def *catalog.CustomField, from, to *catalog.Option) error {
	f, old, heir := activity.Field{Key: def.ID.String(), Name: def.Name}, activity.Ref(from.ID, from.Name), activity.Ref(to.ID, to.Name)
	// No column of the issue holds the value, so only its version and time change.
	_, err := rewriteAll(ctx, tx, store.SQL("number = number"), WithOption(from.ID).where, store.ID{}, func(id store.ID) *activity.Activity {
		if def.Type == catalog.SingleSelectField {
			return f.Changed(tx, id, old, heir)
		}
		return f.Changed(tx, id, old, nil)
	})
	if err != nil {
		return err
	}
	gained, err := store.Values[store.ID](ctx, tx, store.SQL(`INSERT INTO custom_field_choice (issue_id, field_id, project_id, choice_id)
		SELECT issue_id, field_id, project_id, ?::uuid FROM custom_field_choice WHERE choice_id = ? ON CONFLICT DO NOTHING RETURNING issue_id`, to.ID, from.ID))
	set := store.SQL("value_text = ?", to.ID.String())
	if def.Type == catalog.MultiSelectField {
		set = store.SQL(`value_json = (SELECT jsonb_agg(choice_id ORDER BY choice_id) FROM custom_field_choice
			WHERE (issue_id, field_id) = (v.issue_id, v.field_id) AND choice_id <> ?)`, from.ID)
		store.Insert(tx, store.Map(gained, func(id store.ID) *activity.Activity { return f.Changed(tx, id, nil, heir) })...)
	}
	tx.Queue(store.SQL(`UPDATE custom_field_value AS v SET ?
		WHERE field_id = ? AND issue_id = ANY (ARRAY(SELECT issue_id FROM custom_field_choice WHERE choice_id = ?))`, set, def.ID, from.ID))
	tx.Queue(store.SQL("DELETE FROM custom_field_choice WHERE choice_id = ?", from.ID))
	return err
}

// LeaveSprint moves a sprint's issues, except those in the given statuses, to another sprint or with nil to the backlog.
func LeaveSprint(ctx context.Context, tx *store.Tx, from, to *sprint.Sprint, except ...store.ID) error {
	var toValue *activity.Value
	if to != nil {
		toValue = activity.Ref(to.ID, to.Name)
	}
	_, err := rewriteAll(ctx, tx, store.SQL("sprint_id = ?", store.Deref(to).ID),
		store.SQL("sprint_id = ? AND status_id <> ALL (?)", from.ID, except), store.ID{},
		func(id store.ID) *activity.Activity {
			return sprintField.Changed(tx, id, activity.Ref(from.ID, from.Name), toValue)
		})
	return err
}
