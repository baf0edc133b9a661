package server

import (
	"context"
	"errors"
	"time"

	"github.com/docket/docket/server/auth"
	"github.com/docket/docket/store/access"
)

// Signer holds the secret that signs tokens.
type Signer struct {
	AuthSecret   string `placeholder:"SECRET" help:"Signs and verifies HS256 tokens. At least 32 bytes. By default one is generated and kept in the data folder."`
	AuthOIDCOnly bool   `name:"auth-oidc-only" help:"Refuse HS256 tokens, and accept only the OIDC issuer's."`
}

// Identity says whose tokens the server accepts.
type Identity struct {
	Signer              `embed:""`
	AuthPreviousSecrets []string `placeholder:"SECRET" help:"Further secrets that verify tokens and sign none, for a rotation."`
	OIDCIssuer          string   `name:"oidc-issuer" placeholder:"URL" help:"Also accept the tokens of this OpenID Connect issuer."`
	OIDCAudience        string   `name:"oidc-audience" default:"docket" help:"What the aud claim of the issuer's tokens must hold."`
	OIDCAlgorithms      []string `name:"oidc-algorithms" default:"RS256,ES256" help:"The algorithms that the issuer may sign with."`
	OIDCTenantClaim     string   `name:"oidc-tenant-claim" default:"tenant" help:"The issuer's claim that holds the tenant: a name, or a path with dots."`
	OIDCSpacesClaim     string   `name:"oidc-spaces-claim" default:"spaces" help:"The issuer's claim that holds the grants on spaces."`
	OIDCWorkspacesClaim string   `name:"oidc-workspaces-claim" default:"workspaces" help:"The issuer's claim that holds the grants on workspaces."`
}

// Mint signs a token that a server with the same secret, or else the same folder, accepts.
func (s Signer) Mint(folder Folder, actor *access.Actor, lifetime time.Duration) (string, error) {
	if s.AuthOIDCOnly {
		return "", errors.New("with DOCKET_AUTH_OIDC_ONLY, only the OIDC issuer can make tokens")
	}
	secret, err := s.signingSecret(folder).value()
	if err != nil {
		return "", err
	}
	return auth.Mint(secret, actor, time.Now().Add(lifetime))
}

func (s Signer) signingSecret(folder Folder) sharedSecret {
	return sharedSecret{"DOCKET_AUTH_SECRET", s.AuthSecret, folder.Path("auth-secret")}
}

// Token signs a token that this server accepts.
func (s *Server) Token(actor *access.Actor, lifetime time.Duration) (string, error) {
	return s.cfg.Mint(s.cfg.Folder, actor, lifetime)
}

func (s *Server) trustTokens(context.Context) (err error) {
	id := s.cfg.Identity
	cfg := auth.Config{OIDC: auth.OIDC{
		Issuer: id.OIDCIssuer, Audience: id.OIDCAudience, Algorithms: id.OIDCAlgorithms,
		Claims: auth.Claims{Tenant: id.OIDCTenantClaim, Spaces: id.OIDCSpacesClaim, Workspaces: id.OIDCWorkspacesClaim},
	}}
	if !id.AuthOIDCOnly {
		secret, err := id.signingSecret(s.cfg.Folder).value()
		if err != nil {
			return err
		}
		cfg.Secrets = append([]string{secret}, id.AuthPreviousSecrets...)
	}
	s.verifier, err = auth.NewVerifier(cfg)
	return err
}
