// Package diff decides what people changed in an item, given what the follower last saw and what the connector wrote since.
// It does no I/O.
package diff

import (
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/docket/docket/connector/tracker"
)

// Snapshot is an item as the follower last saw it.
type Snapshot struct {
	Fields    tracker.Fields `json:"fields"`
	UpdatedAt time.Time      `json:"updatedAt"`
	// Revision counts the changes published. It tells apart equal changes within one second, a forge's finest time.
	Revision int `json:"revision"`

	CommentCount int      `json:"commentCount"`
	CommentIDs   []string `json:"commentIds"`
	// SilentUntil stands in for the ids of comments that were never read: those up to this instant are not news.
	SilentUntil time.Time `json:"silentUntil,omitzero"`
}

// Of returns the snapshot of an item none of whose comments has been seen.
func Of(item *tracker.Item) Snapshot {
	return Snapshot{Fields: item.Fields, UpdatedAt: item.UpdatedAt}
}

// Baseline returns the snapshot of an item whose comments so far are not news, without reading them.
func Baseline(item *tracker.Item) Snapshot {
	return Snapshot{Fields: item.Fields, UpdatedAt: item.UpdatedAt, CommentCount: item.CommentCount, SilentUntil: item.UpdatedAt}
}

// Echo is an update that the connector sent after the snapshot was taken.
type Echo struct {
	// Before holds what the fields were just before, as of the tracker's time BeforeAt.
	Before   tracker.Fields `json:"before"`
	BeforeAt time.Time      `json:"beforeAt"`
	// After holds what the tracker answered, as of AfterAt. Where no answer came it holds what was sent, and AfterAt is zero.
	After   tracker.Fields `json:"after"`
	AfterAt time.Time      `json:"afterAt,omitzero"`
}

// Stale reports whether the item is older than what is known of it, as one from a lagging replica may be.
func (s Snapshot) Stale(item *tracker.Item, echoes []Echo) bool {
	return item.UpdatedAt.Before(s.UpdatedAt) ||
		slices.ContainsFunc(echoes, func(e Echo) bool { return item.UpdatedAt.Before(e.AfterAt) })
}

// MayHaveNewComments reports whether the item's comments are worth a request.
func (s Snapshot) MayHaveNewComments(item *tracker.Item) bool {
	return item.CommentCount != 0 && (item.CommentCount != s.CommentCount || !item.UpdatedAt.Equal(s.UpdatedAt))
}

// Compare returns the changes that people made to the item's fields, and moves the snapshot on.
//
// It replays the echoes in order, so that a person's edit shows even where the connector then overwrote it, or where
// it undoes the connector's. A change to a value that the connector wrote is dropped whoever made it, because a
// person may share the connector's account.
func (s *Snapshot) Compare(item *tracker.Item, echoes []Echo) []Change {
	var changes []Change
	known := maps.Clone(s.Fields)
	see := func(fields tracker.Fields, at time.Time, earlier []Echo) {
		for _, field := range slices.Sorted(maps.Keys(fields)) {
			if from, to := known[field], fields[field]; from != to && !wrote(earlier, field, to) {
				s.Revision++
				changes = append(changes, Change{Kind: Changed, Field: field, From: from, To: to, occasion: occasion(at, s.Revision)})
			}
			known[field] = fields[field]
		}
	}
	for i, echo := range echoes {
		if echo.BeforeAt.After(s.UpdatedAt) {
			see(echo.Before, echo.BeforeAt, echoes[:i])
		}
		if !echo.AfterAt.IsZero() {
			maps.Copy(known, echo.After)
		}
	}
	see(item.Fields, item.UpdatedAt, echoes)
	s.Fields, s.UpdatedAt, s.CommentCount = item.Fields, item.UpdatedAt, item.CommentCount
	return changes
}

func wrote(echoes []Echo, field tracker.Field, value string) bool {
	return slices.ContainsFunc(echoes, func(e Echo) bool {
		written, ok := e.After[field]
		return ok && written == value
	})
}

// CompareComments returns the comments that are new and bear none of the workspace's own marks, and remembers them all.
func (s *Snapshot) CompareComments(comments []tracker.Comment, own map[uuid.UUID]bool) []Change {
	seen := make(map[string]bool, len(s.CommentIDs))
	for _, id := range s.CommentIDs {
		seen[id] = true
	}
	var changes []Change
	for _, comment := range comments {
		if seen[comment.ID] {
			continue
		}
		seen[comment.ID] = true
		s.CommentIDs = append(s.CommentIDs, comment.ID)
		if !own[comment.Mark] && comment.CreatedAt.After(s.SilentUntil) {
			changes = append(changes, Change{Kind: Commented, To: comment.Body, occasion: comment.ID})
		}
	}
	return changes
}
