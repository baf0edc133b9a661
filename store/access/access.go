// Package access says who is calling and what they may do.
package access

import (
	"context"
	"strings"

	"github.com/docket/docket/store/fault"
)

// Every is the key of a grant on all spaces, or all workspaces, of the tenant.
const Every = "*"

// Role is a level of access. Its values are those of the GraphQL enums SpaceRole and WorkspaceRole.
type Role string

// Member is the middle role of a space, and Operator that of a workspace.
const (
	None     Role = ""
	Viewer   Role = "VIEWER"
	Member   Role = "MEMBER"
	Operator Role = "OPERATOR"
	Admin    Role = "ADMIN"
)

func (r Role) level() int {
	switch r {
	case Viewer:
		return 1
	case Member, Operator:
		return 2
	case Admin:
		return 3
	default:
		return 0
	}
}

// Includes reports whether r allows all that other does.
func (r Role) Includes(other Role) bool { return r.level() >= other.level() }

// Grants holds roles by Every and by either a space's UUID, in its canonical lower-case form, or a workspace's key.
type Grants map[string]Role

// On returns the higher of the role granted on key and the one granted on everything.
func (g Grants) On(key string) Role {
	if own := g[key]; own.Includes(g[Every]) {
		return own
	}
	return g[Every]
}

// Require refuses with FORBIDDEN unless the role on key includes need. what names the thing, such as "this space".
func (g Grants) Require(key string, need Role, what string) error {
	if g.On(key).Includes(need) {
		return nil
	}
	return fault.New(fault.Forbidden, "This needs the %s role on %s.", strings.ToLower(string(need)), what)
}

// Actor is whoever an operation runs for. It is shared between requests, so it never changes once made.
type Actor struct {
	Tenant  string
	Subject string
	// Name, Email, AvatarURL and Zone are empty where the token does not say. Zone is an IANA name.
	Name       string
	Email      string
	AvatarURL  string
	Zone       string
	Spaces     Grants
	Workspaces Grants
}

// System is an actor with every grant in a tenant and no user, for background jobs and commands.
func System(tenant string) *Actor {
	return &Actor{Tenant: tenant, Spaces: Grants{Every: Admin}, Workspaces: Grants{Every: Admin}}
}

type contextKey struct{}

// WithActor returns a context that carries the caller.
func WithActor(ctx context.Context, actor *Actor) context.Context {
	return context.WithValue(ctx, contextKey{}, actor)
}

// ActorOf returns the caller, or nil where nobody signed in.
func ActorOf(ctx context.Context) *Actor {
	actor, _ := ctx.Value(contextKey{}).(*Actor)
	return actor
}
