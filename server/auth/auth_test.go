package auth

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
)

const (
	secret    = "the current secret, of enough bytes"
	oldSecret = "the previous secret, of enough bytes"
	space     = "0b9f5c0e-4c52-4f7b-9a55-0d6a1c1f7e10"
)

type claims = jwt.MapClaims

// with returns valid claims with some changed; nil removes one.
func with(changes claims) claims {
	all := claims{"aud": Audience, "exp": time.Now().Add(time.Hour).Unix(), "sub": "u-1", "tenant": "acme"}
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return all
}

func sign(t *testing.T, method jwt.SigningMethod, key any, body claims) string {
	t.Helper()
	token, err := jwt.NewWithClaims(method, body).SignedString(key)
	require.NoError(t, err)
	return token
}

func signed(t *testing.T, changes claims) string {
	t.Helper()
	return sign(t, jwt.SigningMethodHS256, []byte(secret), with(changes))
}

func verifier(t *testing.T, cfg Config) *Verifier {
	t.Helper()
	v, err := NewVerifier(cfg)
	require.NoError(t, err)
	return v
}

func accepted(t *testing.T, v *Verifier, token string) *access.Actor {
	t.Helper()
	actor, _, err := v.Verify(t.Context(), token)
	require.NoError(t, err)
	return actor
}

func refused(t *testing.T, v *Verifier, token, why string) {
	t.Helper()
	_, _, err := v.Verify(t.Context(), token)
	require.ErrorContains(t, err, why)
	assert.Equal(t, fault.Unauthenticated, fault.CodeOf(err))
}

func TestAMintedTokenGivesItsActorBackUntilItExpires(t *testing.T) {
	actor := &access.Actor{
		Tenant: "acme", Subject: "u-1", Name: "Demo User", Email: "demo@example.com", AvatarURL: "https://example.com/a.png",
		Spaces: access.Grants{space: access.Admin, "*": access.Viewer}, Workspaces: access.Grants{"ops": access.Operator},
	}
	expires := time.Now().Add(30 * time.Second).Truncate(time.Second)
	token, err := Mint(secret, actor, expires)
	require.NoError(t, err)

	v := verifier(t, Config{Secrets: []string{secret}})
	for _, bearer := range []string{token, "Bearer " + token, "bearer  " + token} {
		got, until, err := v.Verify(t.Context(), bearer)
		require.NoError(t, err)
		assert.Equal(t, actor, got)
		assert.True(t, until.Equal(expires))
	}
	ctx := t.Context()
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, _, _ = v.Verify(ctx, token) }))

	v.now = func() time.Time { return expires }
	refused(t, v, token, "has expired")
}

func TestRefusals(t *testing.T) {
	v := verifier(t, Config{Secrets: []string{secret}})
	for _, c := range [][2]string{
		{"", "Send a token"},
		{"Bearer", "Send a token"},
		{"Basic dTpw", "is not a JWT"},
		{strings.Repeat("a", MaxTokenBytes+1), "longer than 65536 bytes"},
		{sign(t, jwt.SigningMethodHS256, []byte(oldSecret), with(nil)), "wrong signature"},
		{sign(t, jwt.SigningMethodHS512, []byte(secret), with(nil)), "signed with HS512"},
		{sign(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, with(nil)), "signed with none"},
		{signed(t, claims{"exp": time.Now().Unix() - 1}), "has expired"},
		{signed(t, claims{"exp": nil}), "exp claim is required"},
		{signed(t, claims{"exp": "tomorrow"}), "exp is invalid"},
		{signed(t, claims{"nbf": time.Now().Add(time.Hour).Unix()}), "not valid yet"},
		{signed(t, claims{"aud": "portal"}), "another audience"},
		{signed(t, claims{"aud": nil}), "aud claim is required"},
		{signed(t, claims{"sub": nil}), `needs the claim "sub"`},
		{signed(t, claims{"tenant": 7}), `needs the claim "tenant"`},
		{signed(t, claims{"tenant": "a\x00b"}), "control character"},
		{signed(t, claims{"tenant": "a\xffb"}), "broken Unicode"},
		{signed(t, claims{"sub": strings.Repeat("é", 256)}), "longer than 255"},
		{signed(t, claims{"spaces": "admin"}), "must be an object"},
		{signed(t, claims{"spaces": claims{"web": "admin"}}), `"web", which is neither * nor a space's UUID`},
		{signed(t, claims{"spaces": claims{"*": "operator"}}), "the roles are viewer, member and admin"},
		{signed(t, claims{"workspaces": claims{"ops": true}}), "the roles are viewer, operator and admin"},
		{signed(t, claims{"workspaces": []string{"a b:admin"}}), "nor a workspace's key"},
	} {
		refused(t, v, c[0], c[1])
	}
	_, err := Mint(secret, &access.Actor{Tenant: "acme", Subject: "u-1", Spaces: access.Grants{"*": "boss"}}, time.Now())
	assert.ErrorContains(t, err, `"boss"`)
}

func TestClaimsAreNormalised(t *testing.T) {
	actor := accepted(t, verifier(t, Config{Secrets: []string{secret}}), signed(t, claims{
		"aud": []string{"portal", Audience}, "nbf": time.Now().Add(10 * time.Second).Unix(),
		"name": " \x00" + strings.Repeat("é", 300), "email": 7, "picture": "javascript:alert(1)", "zoneinfo": "Mars/Olympus",
		"spaces":     claims{strings.ToUpper(space): "Admin", space: "viewer"},
		"workspaces": []string{"OPS:operator", "*:viewer"},
	}))
	assert.Equal(t, &access.Actor{
		Tenant: "acme", Subject: "u-1", Name: strings.Repeat("é", 255),
		Spaces: access.Grants{space: access.Admin}, Workspaces: access.Grants{"ops": access.Operator, "*": access.Viewer},
	}, actor)
}

func TestATokenCarriesItsUsersTimeZone(t *testing.T) {
	v := verifier(t, Config{Secrets: []string{secret}})
	for zone, want := range map[string]string{"America/Argentina/Salta": "America/Argentina/Salta", "Local": "UTC", "../UTC": "UTC", "": "UTC"} {
		token, err := Mint(secret, &access.Actor{Tenant: "acme", Subject: "u-1", Zone: zone}, time.Now().Add(time.Hour))
		require.NoError(t, err)
		assert.Equal(t, want, accepted(t, v, token).Location().String())
	}
}

func TestRotatingTheSecretSignsNobodyOut(t *testing.T) {
	v := verifier(t, Config{Secrets: []string{secret, oldSecret}})
	assert.Equal(t, "u-1", accepted(t, v, signed(t, nil)).Subject)
	assert.Equal(t, "u-1", accepted(t, v, sign(t, jwt.SigningMethodHS256, []byte(oldSecret), with(nil))).Subject)
}

func TestTheCacheIsBounded(t *testing.T) {
	var known cache
	for i := range 200 {
		known.put(fmt.Sprintf("%065536d", i), signIn{})
		require.LessOrEqual(t, len(known.tokens)*MaxTokenBytes, cacheBytes)
	}
}

func TestRacingProcessesShareOnePrivateSecret(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "secret")
	secrets := make([]string, 8)
	var racers sync.WaitGroup
	for i := range secrets {
		racers.Go(func() {
			var err error
			secrets[i], err = LoadSecret(path)
			assert.NoError(t, err)
		})
	}
	racers.Wait()
	for _, got := range secrets {
		assert.Equal(t, secrets[0], got)
	}
	info, err := os.Stat(path)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o600), info.Mode())

	require.NoError(t, os.WriteFile(path, []byte("short"), 0o600))
	_, err = LoadSecret(path)
	assert.ErrorContains(t, err, "at least 32 bytes")
}
