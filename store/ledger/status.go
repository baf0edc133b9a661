package ledger

import (
	"context"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// Progress is how far a follower has read.
type Progress struct {
	CursorAt, SweptAt, ReadAt *time.Time
}

// Reading is the progress in a project.
type Reading struct {
	Project string
	Progress
}

// Status is how the connector is doing in a workspace.
type Status struct {
	Workspace *Workspace `bun:"-"`
	Progress
	LastError   *string
	LastErrorAt *time.Time
	FiledCount  int
}

// Statuses returns each workspace's status, in one statement, and nil where the actor is no OPERATOR.
func Statuses(ctx context.Context, tx *store.Tx, workspaces []*Workspace) ([]*Status, error) {
	ids := store.Map(workspaces, func(w *Workspace) store.ID { return w.ID })
	lists, err := store.Related[Status](ctx, tx, ids, store.SQL(`
		SELECT cursor_at, swept_at, read_at, last_error, last_error_at, filed.count AS filed_count
		FROM (?) AS filed LEFT JOIN tracker_follower ON workspace_id = owner.id`, filedCount))
	if err != nil {
		return nil, err
	}
	statuses := make([]*Status, len(workspaces))
	for i, w := range workspaces {
		if w.Role(tx.Actor).Includes(access.Operator) {
			statuses[i] = lists[i][0]
			statuses[i].Workspace = w
		}
	}
	return statuses, nil
}

// ID is one for each workspace.
func (s *Status) ID() store.ID { return s.Workspace.ID.Derive("status") }

// Enabled is the switch.
func (s *Status) Enabled() bool { return s.Workspace.Enabled }

// Binding is nil while unbound.
func (s *Status) Binding() *Binding {
	if !s.Workspace.Bound() {
		return nil
	}
	return &s.Workspace.Binding
}

// Tracker is nil while unbound.
func (s *Status) Tracker() *Kind {
	if !s.Workspace.Bound() {
		return nil
	}
	return &s.Workspace.Tracker
}

// IntegrationKey is the switch's name, and nil while unbound.
func (s *Status) IntegrationKey() *string {
	if !s.Workspace.Bound() {
		return nil
	}
	return new("tracker:" + s.Workspace.Tracker.Slug())
}

// Reading is nil until the follower has read the bound project.
func (s *Status) Reading() *Reading {
	if s.ReadAt == nil {
		return nil
	}
	return &Reading{Project: s.Workspace.Project, Progress: s.Progress}
}

// WriteCap is how many writes one item may get within the window.
func (*Status) WriteCap() int { return WriteCap }

// WriteCapWindowSeconds is the length of that window.
func (*Status) WriteCapWindowSeconds() int { return int(WriteWindow.Seconds()) }
