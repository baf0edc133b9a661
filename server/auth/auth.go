// Package auth turns bearer tokens into callers. It accepts HS256 tokens signed with a shared secret,
// and tokens signed by an OpenID Connect issuer.
package auth

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

const (
	// Audience is the aud claim of a token signed with the shared secret.
	Audience = "docket"
	// MaxTokenBytes leaves room for grants on about a thousand spaces.
	MaxTokenBytes = 64 << 10
	// clockSkew forgives a signer whose clock is ahead. Expiry gets no such grace.
	clockSkew = time.Minute
)

// Config says whose tokens are accepted.
type Config struct {
	// Secrets verify HS256 tokens. With none, such tokens are refused.
	Secrets []string
	// OIDC is unused where its Issuer is empty.
	OIDC OIDC
}

// Verifier checks tokens. It is safe for concurrent use.
type Verifier struct {
	secrets jwt.VerificationKeySet
	issuer  *issuer
	known   cache
	now     func() time.Time
}

// NewVerifier checks the configuration. It does not call the issuer, so that a server starts while the issuer is away.
func NewVerifier(cfg Config) (*Verifier, error) {
	v := &Verifier{now: time.Now}
	for _, secret := range cfg.Secrets {
		if err := checkSecret(secret); err != nil {
			return nil, err
		}
		v.secrets.Keys = append(v.secrets.Keys, []byte(secret))
	}
	if cfg.OIDC.Issuer == "" {
		if len(cfg.Secrets) == 0 {
			return nil, errors.New("with neither a shared secret nor an OIDC issuer, nobody could sign in")
		}
		return v, nil
	}
	var err error
	v.issuer, err = newIssuer(cfg.OIDC)
	return v, err
}

// Verify returns a token's caller and when the token expires. bearer is the token alone, or a whole Authorization header.
// It fails with UNAUTHENTICATED, or with UNAVAILABLE where the issuer's keys cannot be had.
func (v *Verifier) Verify(ctx context.Context, bearer string) (*access.Actor, time.Time, error) {
	now := v.now()
	signIn, ok := v.known.get(bearer, now)
	if !ok {
		var err error
		if signIn, err = v.verify(ctx, bearer, now); err != nil {
			return nil, time.Time{}, err
		}
		v.known.put(bearer, signIn)
	}
	if !now.Before(signIn.expires) {
		return nil, time.Time{}, explain(jwt.ErrTokenExpired)
	}
	return signIn.actor, signIn.expires, nil
}

func (v *Verifier) verify(ctx context.Context, bearer string, now time.Time) (signIn, error) {
	if len(bearer) > MaxTokenBytes {
		return signIn{}, refuse("The token is longer than %d bytes.", MaxTokenBytes)
	}
	if scheme, rest, _ := strings.Cut(bearer, " "); strings.EqualFold(scheme, "Bearer") {
		bearer = strings.TrimSpace(rest)
	}
	if bearer == "" {
		return signIn{}, refuse("Send a token in the header Authorization: Bearer <token>.")
	}

	claims, names, checks := jwt.MapClaims{}, ownClaims, []jwt.ParserOption{jwt.WithAudience(Audience)}
	_, err := jwt.ParseWithClaims(bearer, claims, func(token *jwt.Token) (any, error) {
		// The algorithm picks the kind of key, so a public key can never serve as a secret.
		switch {
		case token.Method == jwt.SigningMethodHS256 && len(v.secrets.Keys) > 0:
			return v.secrets, nil
		case v.issuer != nil && v.issuer.signsWith(token.Method):
			names, checks = v.issuer.Claims, []jwt.ParserOption{jwt.WithAudience(v.issuer.Audience), jwt.WithIssuer(v.issuer.Issuer)}
			return v.issuer.keysFor(ctx, token, now)
		default:
			return nil, refuse("This server does not accept tokens signed with %s.", token.Method.Alg())
		}
	}, jwt.WithoutClaimsValidation())
	if err == nil {
		checks = append(checks, jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew), jwt.WithTimeFunc(v.now))
		err = jwt.NewValidator(checks...).Validate(claims)
	}
	if err != nil {
		return signIn{}, explain(err)
	}
	expires, err := claims.GetExpirationTime()
	if err != nil {
		return signIn{}, explain(err)
	}
	actor, err := actorOf(claims, names)
	return signIn{actor: actor, expires: expires.Time, verified: now}, err
}

// Mint signs a token for the actor with the shared secret. It refuses an actor whose token Verify would refuse.
func Mint(secret string, actor *access.Actor, expires time.Time) (string, error) {
	if err := checkSecret(secret); err != nil {
		return "", err
	}
	claims := claimsOf(actor)
	if _, err := actorOf(claims, ownClaims); err != nil {
		return "", err
	}
	claims["aud"], claims["exp"] = Audience, expires.Unix()
	return jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims(claims)).SignedString([]byte(secret))
}

func refuse(format string, args ...any) error {
	return fault.New(fault.Unauthenticated, format, args...)
}

func explain(err error) error {
	if own, ok := errors.AsType[*fault.Error](err); ok {
		return own
	}
	for _, known := range []struct {
		err error
		why string
	}{
		{jwt.ErrTokenMalformed, "is not a JWT"},
		{jwt.ErrTokenUnverifiable, "names an unknown signing algorithm"},
		{jwt.ErrTokenSignatureInvalid, "has a wrong signature"},
		{jwt.ErrTokenExpired, "has expired"},
		{jwt.ErrTokenNotValidYet, "is not valid yet"},
		{jwt.ErrTokenInvalidAudience, "is for another audience (aud)"},
		{jwt.ErrTokenInvalidIssuer, "is from another issuer (iss)"},
	} {
		if errors.Is(err, known.err) {
			return refuse("The token %s.", known.why)
		}
	}
	// What is left names a missing or mistyped claim, and quotes nothing of the token.
	return refuse("The token is not valid: %s.", strings.ReplaceAll(err.Error(), "\n", "; "))
}
