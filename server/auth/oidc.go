package auth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/sync/singleflight"

	"github.com/docket/docket/store/fault"
)

// OIDC describes an OpenID Connect issuer.
type OIDC struct {
	Issuer     string
	Audience   string
	Algorithms []string
	Claims     Claims
}

const (
	// keysLast bounds how long a key that the issuer withdrew is still trusted.
	keysLast     = 5 * time.Minute
	fetchTimeout = 5 * time.Second
	maxKeysBytes = 1 << 20
)

var publicKeyAlgorithms = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

// issuer keeps an issuer's public keys. go-oidc's own key set would trust a withdrawn key until
// some token fails, and would call the issuer for every token that does.
type issuer struct {
	OIDC
	// pause is the least time between two calls to the issuer, however many unknown keys callers name.
	pause    time.Duration
	fetching singleflight.Group
	latest   atomic.Pointer[fetched]
}

// fetched is the outcome of a call to the issuer. After a failure it holds the keys from before.
type fetched struct {
	keys []jose.JSONWebKey
	at   time.Time
	err  error
}

func newIssuer(cfg OIDC) (*issuer, error) {
	if err := checkPrivateChannel(cfg.Issuer); err != nil {
		return nil, fmt.Errorf("the OIDC issuer: %w", err)
	}
	if cfg.Audience == "" || len(cfg.Algorithms) == 0 || cfg.Claims.Tenant == "" {
		return nil, errors.New("an OIDC issuer needs an audience, an algorithm and the name of the tenant's claim")
	}
	for _, algorithm := range cfg.Algorithms {
		if !slices.Contains(publicKeyAlgorithms, algorithm) {
			return nil, fmt.Errorf("the OIDC algorithm %q is not one of %s", algorithm, strings.Join(publicKeyAlgorithms, ", "))
		}
	}
	i := &issuer{OIDC: cfg, pause: time.Second}
	i.latest.Store(&fetched{})
	return i, nil
}

// checkPrivateChannel refuses an address where somebody on the way could swap the keys.
func checkPrivateChannel(address string) error {
	u, err := url.Parse(address)
	if err == nil && u.Host != "" {
		loopback := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
		if u.Scheme == "https" || u.Scheme == "http" && loopback {
			return nil
		}
	}
	return fmt.Errorf("%q must be an https address, or an http one on this host", address)
}

func (i *issuer) signsWith(method jwt.SigningMethod) bool {
	return slices.Contains(i.Algorithms, method.Alg())
}

// keysFor returns the keys that may have signed a token, asking the issuer where they are unknown or old.
func (i *issuer) keysFor(ctx context.Context, token *jwt.Token, now time.Time) (jwt.VerificationKeySet, error) {
	latest := i.latest.Load()
	if known := len(latest.matching(token).Keys) > 0; !known || now.Sub(latest.at) > keysLast || latest.err != nil {
		done := i.fetching.DoChan("", func() (any, error) { i.refresh(context.WithoutCancel(ctx)); return i, nil })
		// While the issuer is away, callers with a known key do not wait for it.
		if !known || latest.err == nil {
			select {
			case <-done:
				latest = i.latest.Load()
			case <-ctx.Done():
				latest = &fetched{err: ctx.Err()}
			}
		}
	}
	keys := latest.matching(token)
	switch {
	case len(keys.Keys) > 0:
		return keys, nil
	case latest.err != nil:
		return keys, &fault.Error{Code: fault.Unavailable, Message: "The token's issuer cannot be reached. Try again.", Cause: latest.err}
	default:
		return keys, refuse("The token is signed with a key that its issuer does not list.")
	}
}

func (f *fetched) matching(token *jwt.Token) (set jwt.VerificationKeySet) {
	id, _ := token.Header["kid"].(string)
	for _, key := range f.keys {
		if (id == "" || key.KeyID == id) && (key.Algorithm == "" || key.Algorithm == token.Method.Alg()) {
			set.Keys = append(set.Keys, key.Key)
		}
	}
	return set
}

func (i *issuer) refresh(ctx context.Context) {
	before := i.latest.Load()
	time.Sleep(time.Until(before.at.Add(i.pause)))
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	keys, err := i.fetch(ctx)
	if err != nil {
		slog.WarnContext(ctx, "cannot read the OIDC issuer's keys", "error", err)
		keys = before.keys
	}
	i.latest.Store(&fetched{keys: keys, at: time.Now(), err: err})
}

func (i *issuer) fetch(ctx context.Context) ([]jose.JSONWebKey, error) {
	provider, err := oidc.NewProvider(ctx, i.Issuer)
	if err != nil {
		return nil, err
	}
	var discovered struct {
		KeysURL string `json:"jwks_uri"`
	}
	if err := provider.Claims(&discovered); err != nil {
		return nil, err
	}
	if err := checkPrivateChannel(discovered.KeysURL); err != nil {
		return nil, fmt.Errorf("jwks_uri: %w", err)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, discovered.KeysURL, http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", discovered.KeysURL, response.Status)
	}
	var set struct {
		Keys []json.RawMessage `json:"keys"`
	}
	if err := json.NewDecoder(io.LimitReader(response.Body, maxKeysBytes)).Decode(&set); err != nil {
		return nil, err
	}
	var keys []jose.JSONWebKey
	for _, raw := range set.Keys {
		// A key of an unknown type must not spoil the others (RFC 7517, section 5).
		var key jose.JSONWebKey
		if key.UnmarshalJSON(raw) == nil && key.IsPublic() && key.Use != "enc" {
			keys = append(keys, key)
		}
	}
	return keys, nil
}
