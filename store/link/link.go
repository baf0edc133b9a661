// Package link holds the links between issues of one space.
package link

import (
	"cmp"
	"context"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
)

// Link joins two issues. The model reads a view that shows it only while both of them show.
type Link struct {
	bun.BaseModel `bun:"table:link"`

	ID       store.ID `bun:",pk"`
	SpaceID  store.ID
	TypeID   store.ID
	SourceID store.ID
	TargetID store.ID
}

// End is a link as one of its issues sees it.
type End struct {
	LinkID    store.ID
	TypeID    store.ID
	Direction issue.LinkDirection
	// OtherID is the issue at the other end.
	OtherID store.ID
}

// ID is one for each link and direction.
func (e *End) ID() store.ID { return e.LinkID.Derive(string(e.Direction)) }

// Load returns the links of each issue, oldest first.
func Load(ctx context.Context, tx *store.Tx, issues []store.ID) ([][]*End, error) {
	return store.Related[End](ctx, tx, issues, store.SQL(`
		SELECT id AS link_id, type_id, 'OUTWARD' AS direction, target_id AS other_id FROM link WHERE source_id = owner.id
		UNION ALL SELECT id, type_id, 'INWARD', source_id FROM link WHERE target_id = owner.id
		ORDER BY 1`))
}

// CreateInput describes a new link.
type CreateInput struct {
	TypeID   string
	SourceID string
	TargetID string
}

// Create links two issues of the link type's space, and returns the link as its source sees it. It needs MEMBER.
func Create(ctx context.Context, tx *store.Tx, in CreateInput) (*End, error) {
	ends, err := issue.Lock(ctx, tx, issue.Ref{Field: "sourceId", Value: in.SourceID}, issue.Ref{Field: "targetId", Value: in.TargetID})
	if err != nil {
		return nil, err
	}
	source, target := ends[0], ends[1]
	linkType, err := catalog.LinkTypes.FindIn(ctx, tx, source.SpaceID, "typeId", in.TypeID)
	switch {
	case err != nil:
		return nil, err
	case source.ID == target.ID:
		return nil, fault.Invalid("targetId", "%s cannot be linked to itself.", source.Key)
	case source.SpaceID != target.SpaceID:
		return nil, fault.Invalid("targetId", "%s is in another space than %s.", target.Key, source.Key)
	}
	exists, err := store.Value[bool](ctx, tx, store.SQL(`SELECT true FROM link WHERE type_id = ?0
		AND (source_id = ?1 AND target_id = ?2 OR ?3 AND source_id = ?2 AND target_id = ?1)`, linkType.ID, source.ID, target.ID, linkType.Symmetric()))
	if exists {
		err = fault.New(fault.AlreadyExists, "%s already has the link %q to %s.", source.Key, linkType.Outward, target.Key).At("targetId")
	}
	if err != nil {
		return nil, err
	}
	l := &Link{ID: store.NewID(), SpaceID: source.SpaceID, TypeID: linkType.ID, SourceID: source.ID, TargetID: target.ID}
	store.Insert(tx, l)
	change.Record(tx, changes(linkType, source, target, true)...)
	return &End{LinkID: l.ID, TypeID: l.TypeID, Direction: issue.Outward, OtherID: l.TargetID}, nil
}

// DeleteInput names a link.
type DeleteInput struct{ LinkID string }

// Delete removes a link. It needs MEMBER.
func Delete(ctx context.Context, tx *store.Tx, in DeleteInput) (store.ID, error) {
	unknown := store.NotFound("linkId", "link", in.LinkID)
	l, err := store.Get[Link](ctx, tx, store.ParseID(in.LinkID))
	if l == nil {
		return store.ID{}, cmp.Or(err, unknown)
	}
	ends, err := issue.Lock(ctx, tx, issue.Ref{Field: "linkId", Value: l.SourceID.String()}, issue.Ref{Field: "linkId", Value: l.TargetID.String()})
	if err != nil {
		return store.ID{}, err
	}
	typeID, err := store.Value[store.ID](ctx, tx, store.SQL("DELETE FROM link WHERE id = ? RETURNING type_id", l.ID))
	if typeID.IsZero() {
		return store.ID{}, cmp.Or(err, unknown)
	}
	linkType, err := catalog.LinkTypes.Find(ctx, tx, "linkId", typeID.String())
	if err == nil {
		change.Record(tx, changes(linkType, ends[0], ends[1], false)...)
	}
	return l.ID, err
}

// changes describes, for both of its ends, that a link was added or removed.
func changes(linkType *catalog.LinkType, source, target *issue.Issue, added bool) []change.Change {
	at := func(i, other *issue.Issue, wording string) change.Change {
		diff := change.Diff{Field: change.Links, To: &change.Value{ID: other.ID, Text: wording + " " + other.Key}}
		if !added {
			diff.From, diff.To = diff.To, nil
		}
		return i.Touched(change.IssueUpdated, diff)
	}
	return []change.Change{at(source, target, linkType.Outward), at(target, source, linkType.Inward)}
}
