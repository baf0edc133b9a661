package main

import (
	"crypto/ed25519"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/golang-jwt/jwt/v5"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store/storetest"
)

func TestTheOIDCSettingsChooseTheTokensAndTheirClaims(t *testing.T) {
	t.Parallel()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	// One answer serves as the discovery document and as the key set.
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		self := "http://" + r.Host
		assert.NoError(t, json.NewEncoder(w).Encode(vars{"issuer": self, "jwks_uri": self, "keys": []jose.JSONWebKey{{Key: public}}}))
	}))
	t.Cleanup(issuer.Close)
	server := serveOn(t, storetest.URL(t), "--auth-oidc-only", "--oidc-issuer", issuer.URL, "--oidc-audience", "issues",
		"--oidc-algorithms", "EdDSA", "--oidc-tenant-claim", "org", "--oidc-spaces-claim", "access.spaces")
	create := func(audience, role string) string {
		token, err := jwt.NewWithClaims(jwt.SigningMethodEdDSA, jwt.MapClaims{
			"iss": issuer.URL, "aud": audience, "exp": time.Now().Add(time.Hour).Unix(),
			"sub": "u-1", "org": "acme", "access": vars{"spaces": []string{"*:" + role}},
		}).SignedString(private)
		require.NoError(t, err)
		return server.WithToken(t, token).Try(`mutation ($space: ID!) {
			createProject(input: {spaceId: $space, key: "WEB", name: "Web"}) { __typename }
		}`, vars{"space": uuid.NewString()}).Code()
	}

	assert.Equal(t, "UNAUTHENTICATED", create("docket", "admin"))
	assert.Equal(t, "FORBIDDEN", create("issues", "viewer"))
	assert.Empty(t, create("issues", "admin"))
	assert.Equal(t, "UNAUTHENTICATED", admin(t, server).Try(`{ __typename }`, nil).Code(), "the shared secret is off")
}
