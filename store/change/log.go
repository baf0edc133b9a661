package change

import (
	"context"
	"time"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

// Entry is a change as the log holds it.
type Entry struct {
	bun.BaseModel `bun:"table:change"`

	ProjectID store.ID
	Number    int64
	Kind      Kind
	Subject   store.ID `bun:"issue_id"`
	ActorID   store.ID
	CreatedAt time.Time
	Span
}

// IssueID returns the issue that changed, or nil.
func (e *Entry) IssueID() *store.ID { return e.Subject.OrNil() }

// Cursor returns where to resume after this change.
func (e *Entry) Cursor() string { return e.position().String() }

func (e *Entry) position() Cursor { return Cursor{e.ProjectID, e.Number, e.CreatedAt.UnixMicro()} }

// Latest returns the end of each project's log. The caller has found the projects as the actor.
func Latest(ctx context.Context, tx *store.Tx, projects []store.ID) ([]Cursor, error) {
	last, err := store.Related[Entry](ctx, tx, projects, store.Select[Entry]().Where("project_id = owner.id").Order("number DESC").Limit(1))
	if err != nil {
		return nil, err
	}
	cursors := make([]Cursor, len(projects))
	for i, project := range projects {
		if cursors[i].ProjectID = project; len(last[i]) > 0 {
			cursors[i] = last[i][0].position()
		}
	}
	return cursors, nil
}

// After returns the changes that follow a cursor, or CURSOR_EXPIRED where the log cannot tell that it has them all.
// The caller has found the cursor's project as the actor.
func After(ctx context.Context, tx *store.Tx, after Cursor, size int) (store.Page[*Entry], error) {
	// The cursor's own row proves that nothing after it is missing, since Prune takes rows from the start.
	entries, err := store.All[Entry](ctx, tx, store.SQL("? LIMIT ?",
		store.Select[Entry]().Where("project_id = ? AND number >= ?", after.ProjectID, store.Bind(after.Number)).Order("number"), size+2))
	switch first := store.First(entries); {
	case err != nil:
		return store.Page[*Entry]{}, err
	case first != nil && first.position() == after:
		entries = entries[1:]
	case after != Cursor{ProjectID: after.ProjectID} || first != nil && first.Number != 1:
		return store.Page[*Entry]{}, fault.New(fault.CursorExpired,
			"The log no longer holds every change after this cursor. Load the project again, with its changeCursor.").At("after")
	}
	return store.Page[*Entry]{
		Items: entries[:min(len(entries), size)], HasNext: len(entries) > size, HasPrevious: after.Number > 0, Cursor: (*Entry).Cursor,
	}, nil
}

// Start returns where a client's stream of a project begins: at its cursor, or with none at the end of the log.
func Start(ctx context.Context, tx *store.Tx, project store.ID, after *string) (Cursor, error) {
	if after == nil {
		latest, err := Latest(ctx, tx, []store.ID{project})
		return store.First(latest), err
	}
	cursor, err := ParseCursor(*after)
	if err == nil && cursor.ProjectID != project {
		err = store.BadCursor("after")
	}
	return cursor, err
}
