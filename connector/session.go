package connector

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/ledger"
)

var tracer = otel.Tracer("docket/connector")

// openFor is how long a project is trusted to be what it was when it was opened, which takes several requests.
const openFor = 5 * time.Minute

type opened struct {
	tracker.Tracker
	until time.Time
}

// session is one operation's, or one read's, use of a workspace's tracker.
type session struct {
	*Connector
	actor      *access.Actor
	workspace  *ledger.Workspace
	credential *ledger.Credential
	// pause, where set, waits out a rate limit and reports whether to send the request again.
	pause func(ctx context.Context, limit error) bool
}

func (c *Connector) newSession(ctx context.Context, tx *store.Tx, w *ledger.Workspace) (s *session, err error) {
	s = &session{Connector: c, actor: tx.Actor, workspace: w}
	if w.Tracker != ledger.Docket {
		s.credential, err = ledger.CredentialOf(ctx, tx, tx.Actor.Tenant, w.Tracker)
	}
	return s, err
}

// operate starts the session of an OPERATOR. invalid is the fault in the operation's input, which only such a caller is told.
func (c *Connector) operate(ctx context.Context, actor *access.Actor, ref string, invalid error) (*session, error) {
	return store.Read(ctx, c.db, actor, func(tx *store.Tx) (*session, error) {
		w, err := ledger.Find(ctx, tx, "workspaceId", ref, access.Operator)
		switch {
		case err != nil:
			return nil, err
		case invalid != nil:
			return nil, invalid
		case !w.Bound():
			return nil, tracker.Fail(fault.TrackerUnbound, "The workspace %s is bound to no tracker. An admin binds it with bindTracker.", w.Key)
		case !w.Enabled:
			return nil, tracker.Fail(fault.TrackerDisabled, "The connector is switched off in the workspace %s.", w.Key)
		}
		return c.newSession(ctx, tx, w)
	})
}

func (s *session) save(ctx context.Context, fn func(*store.Tx) error) error {
	return s.write(ctx, s.actor, fn)
}

// cacheKey holds the sealed secrets, so that new credentials take effect at once on every server.
func (s *session) cacheKey() string {
	w := s.workspace
	return fmt.Sprintf("%q", []string{s.actor.Tenant, string(w.Tracker), w.Project, w.ProjectID, string(store.Deref(s.credential).Sealed)})
}

// open opens the project anew, and makes sure that it is still the one that was bound.
func (s *session) open(ctx context.Context) (tracker.Tracker, error) {
	w := s.workspace
	account := tracker.Account{Tenant: s.actor.Tenant}
	if w.Tracker != ledger.Docket {
		if s.credential == nil {
			return nil, tracker.Fail(fault.TrackerUnauthorized, "There are no credentials for %s. An admin sets them with setTrackerCredentials.", w.Tracker)
		}
		secret, err := s.unseal(s.actor.Tenant, s.credential)
		if err != nil {
			return nil, err
		}
		account.Token = secret.Token
		account.Site = tracker.Site{BaseURL: s.credential.BaseURL, APIURL: s.credential.APIURL, WorkspaceSlug: s.credential.WorkspaceSlug}
	}
	project, err := attempt(ctx, s, "open", func(ctx context.Context) (tracker.Tracker, error) {
		return s.config.Drivers[w.Tracker].Open(ctx, account, tracker.Project{Name: w.Project, ID: w.ProjectID})
	})
	if err != nil || w.ProjectID == "" {
		return project, err
	}
	if project.Project().ID != w.ProjectID {
		s.opened.Remove(s.cacheKey())
		return nil, tracker.Fail(fault.TrackerRefused, "%s is no longer the project that was bound. Bind it again to file there.", w.Project)
	}
	s.opened.Add(s.cacheKey(), opened{project, time.Now().Add(openFor)})
	return project, nil
}

func (s *session) project(ctx context.Context) (tracker.Tracker, error) {
	if known, ok := s.opened.Get(s.cacheKey()); ok && time.Now().Before(known.until) {
		return known.Tracker, nil
	}
	if s.pause != nil {
		return s.open(ctx) // A filing must not share a follower's pause.
	}
	project, err, _ := s.opening.Do(s.cacheKey(), func() (any, error) { return s.open(ctx) })
	shared, _ := project.(tracker.Tracker)
	return shared, err
}

// call makes one call to the workspace's tracker.
func call[T any](ctx context.Context, s *session, name string, fn func(context.Context, tracker.Tracker) (T, error)) (result T, err error) {
	project, err := s.project(ctx)
	if err != nil {
		return result, err
	}
	return attempt(ctx, s, name, func(ctx context.Context) (T, error) { return fn(ctx, project) })
}

// send is call for a write, which may have landed unless the tracker refuses it.
func send[T any](ctx context.Context, s *session, name string, fn func(context.Context, tracker.Tracker) (T, error)) (T, error) {
	return call(ctx, s, name, func(ctx context.Context, t tracker.Tracker) (T, error) {
		result, err := fn(ctx, t)
		if !tracker.Refused(err) {
			store.MarkMaybeApplied(ctx)
		}
		return result, err
	})
}

func attempt[T any](ctx context.Context, s *session, name string, fn func(context.Context) (T, error)) (T, error) {
	for {
		traced, span := tracer.Start(ctx, "tracker."+name, trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(
			attribute.String("docket.tenant", s.actor.Tenant), attribute.String("docket.workspace", s.workspace.Key),
			attribute.String("docket.tracker", s.workspace.Tracker.Slug())))
		result, err := fn(traced)
		code := fault.CodeOf(err)
		if err != nil && !errors.Is(err, tracker.ErrGone) {
			span.SetStatus(codes.Error, string(code))
		}
		span.End()
		if code == fault.TrackerUnauthorized || code == fault.TrackerRefused {
			s.opened.Remove(s.cacheKey())
		}
		if code != fault.TrackerRateLimited || s.pause == nil || !s.pause(ctx, err) {
			return result, err
		}
	}
}

func (s *session) get(ctx context.Context, ref tracker.Ref) (*tracker.Item, error) {
	return call(ctx, s, "get", func(ctx context.Context, t tracker.Tracker) (*tracker.Item, error) { return t.Get(ctx, ref) })
}

func (s *session) comments(ctx context.Context, itemID string) ([]tracker.Comment, error) {
	return call(ctx, s, "comments", func(ctx context.Context, t tracker.Tracker) ([]tracker.Comment, error) {
		return t.Comments(ctx, itemID)
	})
}

// lockBinding takes the workspace's lock, and reports whether it is still bound to the session's project.
func (s *session) lockBinding(ctx context.Context, tx *store.Tx) (bool, error) {
	now, err := ledger.Lock(ctx, tx, s.workspace.ID)
	return err == nil && now.Tracker == s.workspace.Tracker && now.ProjectID == s.workspace.ProjectID, err
}
