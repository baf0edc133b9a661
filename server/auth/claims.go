package auth

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/docket/docket/store/access"
)

// Claims names the claims that hold the tenant and the grants.
// A name that is no claim itself is read as a path, such as resource_access.docket.spaces.
type Claims struct {
	Tenant, Spaces, Workspaces string
}

var ownClaims = Claims{Tenant: "tenant", Spaces: "spaces", Workspaces: "workspaces"}

const (
	maxText = 255
	maxURL  = 2048
)

func actorOf(claims map[string]any, names Claims) (*access.Actor, error) {
	actor := &access.Actor{Name: profile(claims, "name"), Email: profile(claims, "email"), AvatarURL: profile(claims, "picture")}
	// A profile is no reason to lock anybody out: a long name is cut, and an address that would not survive a cut is dropped.
	if name := []rune(actor.Name); len(name) > maxText {
		actor.Name = string(name[:maxText])
	}
	if len(actor.Email) > maxText {
		actor.Email = ""
	}
	if len(actor.AvatarURL) > maxURL || !webAddress.MatchString(actor.AvatarURL) {
		actor.AvatarURL = ""
	}
	if zone := profile(claims, "zoneinfo"); access.Zone(zone) != nil {
		actor.Zone = zone
	}
	var err error
	if actor.Subject, err = identifier(claims, "sub"); err != nil {
		return nil, err
	}
	if actor.Tenant, err = identifier(claims, names.Tenant); err != nil {
		return nil, err
	}
	if actor.Spaces, err = spaces.grants(claims, names.Spaces); err != nil {
		return nil, err
	}
	if actor.Workspaces, err = workspaces.grants(claims, names.Workspaces); err != nil {
		return nil, err
	}
	return actor, nil
}

func claimsOf(actor *access.Actor) map[string]any {
	claims := map[string]any{"sub": actor.Subject, ownClaims.Tenant: actor.Tenant}
	for name, value := range map[string]string{"name": actor.Name, "email": actor.Email, "picture": actor.AvatarURL, "zoneinfo": actor.Zone} {
		if value != "" {
			claims[name] = value
		}
	}
	for name, grants := range map[string]access.Grants{ownClaims.Spaces: actor.Spaces, ownClaims.Workspaces: actor.Workspaces} {
		roles := map[string]any{}
		for key, role := range grants {
			roles[key] = strings.ToLower(string(role))
			claims[name] = roles
		}
	}
	return claims
}

func lookUp(claims map[string]any, name string) any {
	if value, ok := claims[name]; ok {
		return value
	}
	first, rest, _ := strings.Cut(name, ".")
	if inner, ok := claims[first].(map[string]any); ok {
		return lookUp(inner, rest)
	}
	return nil
}

var webAddress = regexp.MustCompile(`(?i)^https?://`)

func profile(claims map[string]any, name string) string {
	text, _ := claims[name].(string)
	return strings.TrimSpace(strings.ReplaceAll(text, "\x00", ""))
}

// identifier is never mended, since two callers could then become one.
func identifier(claims map[string]any, name string) (string, error) {
	text, _ := lookUp(claims, name).(string)
	switch {
	case strings.TrimSpace(text) == "":
		return "", refuse("The token needs the claim %q, as a string that is not empty.", name)
	case utf8.RuneCountInString(text) > maxText:
		return "", refuse("The token's claim %q is longer than %d characters.", name, maxText)
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) || r == utf8.RuneError }):
		return "", refuse("The token's claim %q holds a control character or broken Unicode.", name)
	}
	return text, nil
}

// scope is a kind of thing that roles are granted on.
type scope struct {
	keyRule   string
	canonical func(key string) (string, bool)
	middle    access.Role
}

var (
	workspaceKey = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

	spaces = scope{"a space's UUID", func(key string) (string, bool) {
		id, err := uuid.Parse(key)
		return id.String(), err == nil
	}, access.Member}
	workspaces = scope{"a workspace's key (1 to 64 of a-z, 0-9, - and _)", func(key string) (string, bool) {
		return strings.ToLower(key), workspaceKey.MatchString(key)
	}, access.Operator}
)

// grants reads {"key": "role"}, or ["key:role"] for issuers whose claims can only be lists of strings.
func (s scope) grants(claims map[string]any, name string) (access.Grants, error) {
	var pairs [][2]string
	switch claim := lookUp(claims, name).(type) {
	case nil:
	case map[string]any:
		for key, value := range claim {
			role, _ := value.(string)
			pairs = append(pairs, [2]string{key, role})
		}
	case []any:
		for _, value := range claim {
			pair, _ := value.(string)
			key, role, _ := strings.Cut(pair, ":")
			pairs = append(pairs, [2]string{key, role})
		}
	default:
		return nil, refuse(`The token's claim %q must be an object such as {"*": "viewer"}, or a list such as ["*:viewer"].`, name)
	}

	grants := access.Grants{}
	for _, pair := range pairs {
		key, ok := s.canonical(pair[0])
		if pair[0] == access.Every {
			key = access.Every
		} else if !ok {
			return nil, refuse("The token's claim %q grants a role on %.70q, which is neither * nor %s.", name, pair[0], s.keyRule)
		}
		role := access.Role(strings.ToUpper(pair[1]))
		if role != access.Viewer && role != s.middle && role != access.Admin {
			return nil, refuse("The token's claim %q grants the role %.70q; the roles are viewer, %s and admin.",
				name, pair[1], strings.ToLower(string(s.middle)))
		}
		if role.Includes(grants[key]) {
			grants[key] = role
		}
	}
	return grants, nil
}
