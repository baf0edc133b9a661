package auth

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

// provider is an OpenID Connect issuer that lists one key at a time.
type provider struct {
	url     string
	key     atomic.Pointer[jose.JSONWebKey]
	away    atomic.Bool
	fetches atomic.Int32
}

func newProvider(t *testing.T) (*provider, *Verifier) {
	t.Helper()
	p := &provider{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case p.away.Load():
			w.WriteHeader(http.StatusBadGateway)
		case r.URL.Path == "/keys":
			p.fetches.Add(1)
			assert.NoError(t, json.NewEncoder(w).Encode(map[string]any{"keys": []any{claims{"kty": "future"}, p.key.Load().Public()}}))
		default:
			assert.NoError(t, json.NewEncoder(w).Encode(claims{"issuer": p.url, "jwks_uri": p.url + "/keys"}))
		}
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	p.rotate(t)
	v := verifier(t, Config{OIDC: OIDC{
		Issuer: p.url, Audience: "tracker", Algorithms: []string{"RS256"},
		Claims: Claims{Tenant: "https://portal.example/org", Spaces: "docket.spaces", Workspaces: "docket.workspaces"},
	}})
	v.issuer.pause = 0
	return p, v
}

func (p *provider) rotate(t *testing.T) {
	t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	p.key.Store(&jose.JSONWebKey{Key: key, KeyID: rand.Text()})
}

func (p *provider) claims(changes claims) claims {
	all := with(claims{"iss": p.url, "aud": "tracker", "https://portal.example/org": "globex", "docket": claims{"spaces": []string{"*:member"}}})
	for name, value := range changes {
		all[name] = value
	}
	return all
}

func (p *provider) token(t *testing.T, id string, changes claims) string {
	t.Helper()
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, p.claims(changes))
	token.Header["kid"] = p.key.Load().KeyID + id
	text, err := token.SignedString(p.key.Load().Key)
	require.NoError(t, err)
	return text
}

func TestIssuersTokens(t *testing.T) {
	p, v := newProvider(t)
	actor := accepted(t, v, p.token(t, "", nil))
	assert.Equal(t, "globex", actor.Tenant)
	assert.Equal(t, access.Grants{"*": access.Member}, actor.Spaces)

	refused(t, v, p.token(t, "", claims{"aud": Audience}), "another audience")
	refused(t, v, p.token(t, "", claims{"iss": p.url + "/other"}), "another issuer")
	refused(t, v, sign(t, jwt.SigningMethodPS256, p.key.Load().Key, p.claims(nil)), "signed with PS256")
	refused(t, v, signed(t, nil), "signed with HS256")
	assert.EqualValues(t, 1, p.fetches.Load())

	public, err := x509.MarshalPKIXPublicKey(p.key.Load().Public().Key)
	require.NoError(t, err)
	both := verifier(t, Config{Secrets: []string{secret}, OIDC: v.issuer.OIDC})
	refused(t, both, sign(t, jwt.SigningMethodHS256, public, p.claims(nil)), "wrong signature")
	assert.Equal(t, "acme", accepted(t, both, signed(t, nil)).Tenant)
}

func TestANewKeyWorksAtOnceAndAWithdrawnOneStops(t *testing.T) {
	p, v := newProvider(t)
	accepted(t, v, p.token(t, "", nil))
	p.rotate(t)
	second := p.token(t, "", nil)
	accepted(t, v, second)

	p.rotate(t)
	v.now = func() time.Time { return time.Now().Add(keysLast + time.Second) }
	refused(t, v, second, "does not list")
}

func TestWhileTheIssuerIsAwayKnownKeysWork(t *testing.T) {
	p, v := newProvider(t)
	token := p.token(t, "", nil)
	p.away.Store(true)
	_, _, err := v.Verify(t.Context(), token)
	assert.Equal(t, fault.Unavailable, fault.CodeOf(err))

	p.away.Store(false)
	accepted(t, v, token)

	p.away.Store(true)
	v.now = func() time.Time { return time.Now().Add(keysLast + time.Second) }
	accepted(t, v, token)
}

func TestUnknownKeysShareOneCallToTheIssuer(t *testing.T) {
	p, v := newProvider(t)
	var tokens []string
	for i := range 20 {
		tokens = append(tokens, p.token(t, fmt.Sprint(i), nil))
	}
	accepted(t, v, p.token(t, "", nil))
	v.issuer.pause = time.Second
	var callers sync.WaitGroup
	for _, token := range tokens {
		callers.Go(func() {
			_, _, err := v.Verify(t.Context(), token)
			assert.ErrorContains(t, err, "does not list")
		})
	}
	callers.Wait()
	assert.Less(t, p.fetches.Load(), int32(5))
}

func TestUnsafeSettingsAreRefused(t *testing.T) {
	issuer := func(address, algorithm string) Config {
		return Config{OIDC: OIDC{Issuer: address, Audience: Audience, Algorithms: []string{algorithm}, Claims: ownClaims}}
	}
	for why, cfg := range map[string]Config{
		"nobody could sign in":     {},
		"at least 32 bytes":        {Secrets: []string{secret, "short"}},
		"must be an https address": issuer("http://id.example", "RS256"),
		`"HS256" is not one of`:    issuer("https://id.example", "HS256"),
	} {
		_, err := NewVerifier(cfg)
		assert.ErrorContains(t, err, why)
	}
}
