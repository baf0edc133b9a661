package admin

import (
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
)

// DeleteIssueType removes an issue type. A replacement takes its place in issues, in hierarchy rules
// and as the default. It needs ADMIN.
func DeleteIssueType(ctx context.Context, tx *store.Tx, in DeleteInput) (store.ID, error) {
	issueType, err := catalog.Edit(ctx, tx, catalog.IssueTypes, in.ID, access.Admin)
	if err != nil {
		return store.ID{}, err
	}
	heir, err := replacement(ctx, tx, catalog.IssueTypes, issueType.Entry, in.ReplacementID)
	if err != nil {
		return store.ID{}, err
	}
	if heir == nil {
		var users []string
		if issueType.IsDefault {
			users = append(users, "new issues that name no type")
		}
		err = unused(ctx, tx, "issue type", issueType.Name, "Name a replacement.", issue.OfType(issueType.ID), users...)
		remove(tx, issueType)
		return issueType.ID, err
	}
	err = issue.ReplaceType(ctx, tx, issueType, heir)
	tx.Queue(store.SQL(`INSERT INTO hierarchy_rule (project_id, space_id, parent_id, child_id)
		SELECT project_id, space_id, coalesce(nullif(parent_id, ?0), ?1), coalesce(nullif(child_id, ?0), ?1)
		FROM hierarchy_rule WHERE ?0 IN (parent_id, child_id) ON CONFLICT DO NOTHING`, issueType.ID, heir.ID))
	remove(tx, issueType)
	tx.Queue(store.SQL("UPDATE issue_type SET is_default = true WHERE id = ? AND ?", heir.ID, issueType.IsDefault))
	return issueType.ID, err
}

// DeleteLabelInput names a label, and says what becomes of the issues that have it.
type DeleteLabelInput struct {
	DeleteInput
	RemoveFromIssues bool
}

// DeleteLabel removes a label. It needs MEMBER.
func DeleteLabel(ctx context.Context, tx *store.Tx, in DeleteLabelInput) (store.ID, error) {
	label, err := catalog.Edit(ctx, tx, catalog.Labels, in.ID, access.Member)
	if err != nil {
		return store.ID{}, err
	}
	heir, err := replacement(ctx, tx, catalog.Labels, label.Entry, in.ReplacementID)
	if err != nil {
		return store.ID{}, err
	}
	if heir != nil || in.RemoveFromIssues {
		err = issue.ReplaceLabel(ctx, tx, label, heir)
	} else {
		err = unused(ctx, tx, "label", label.Name, "Name a replacement, or set removeFromIssues.", issue.WithLabel(label.ID))
	}
	remove(tx, label)
	return label.ID, err
}

// UpdateLinkType changes a link type. Wording both ends alike is IN_USE where that would make two links one. It needs ADMIN.
func UpdateLinkType(ctx context.Context, tx *store.Tx, in catalog.UpdateLinkTypeInput) (*catalog.LinkType, error) {
	linkType, flipped, err := catalog.UpdateLinkType(ctx, tx, in)
	if err == nil && flipped {
		err = issue.TellBlockedBy(ctx, tx, linkType)
	}
	if err != nil || !linkType.Symmetric() {
		return linkType, err
	}
	return linkType, unused(ctx, tx, "link type", linkType.Name,
		"They are linked in both directions, which would then read the same: remove one link of each pair first.", issue.LinkedBothWays(linkType.ID))
}

// DeleteLinkType removes a link type. Its links take a replacement's type, except where the two issues
// have a link of that type already. It needs ADMIN.
func DeleteLinkType(ctx context.Context, tx *store.Tx, in DeleteInput) (store.ID, error) {
	linkType, err := catalog.Edit(ctx, tx, catalog.LinkTypes, in.ID, access.Admin)
	if err != nil {
		return store.ID{}, err
	}
	heir, err := replacement(ctx, tx, catalog.LinkTypes, linkType.Entry, in.ReplacementID)
	if err != nil {
		return store.ID{}, err
	}
	if heir == nil {
		err = unused(ctx, tx, "link type", linkType.Name, "Name a replacement, or remove the links.", issue.LinkedBy(linkType.ID))
	} else {
		if heir.Blocking != linkType.Blocking {
			err = issue.TellBlockedBy(ctx, tx, linkType)
		}
		tx.Queue(store.SQL(`UPDATE stored_link AS l SET type_id = ?1 WHERE type_id = ?0
			AND NOT EXISTS (SELECT FROM stored_link WHERE (source_id, target_id, type_id) = (l.source_id, l.target_id, ?1))
			AND NOT EXISTS (SELECT FROM stored_link WHERE ?2 AND (source_id, target_id) = (l.target_id, l.source_id)
				AND (type_id = ?1 OR type_id = ?0 AND id < l.id))`, linkType.ID, heir.ID, heir.Symmetric()))
	}
	remove(tx, linkType)
	return linkType.ID, err
}
