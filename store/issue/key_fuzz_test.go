package issue_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

// FuzzParseKey holds that a key has one stored form, which is short and plain, and is never also an id.
func FuzzParseKey(f *testing.F) {
	for _, seed := range []string{"WEB-12", " web-12\n", "A_1-0", "WEB-", "-1", "WEB-1-2", "WEB-1\x00", "ſ-1", "0b9f5c0e-4c52-4f7b-9a55-0d6a1c1f7e10"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, ref string) {
		key := issue.ParseKey(ref)
		if key == "" {
			return
		}
		require.Equal(t, store.Fold(strings.TrimSpace(ref)), store.Fold(key))
		require.Equal(t, key, issue.ParseKey(key))
		require.Equal(t, key, issue.ParseKey(strings.ToLower(key)))
		require.Empty(t, strings.Trim(key, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"))
		require.Less(t, len(key), 50)
		require.True(t, store.ParseID(ref).IsZero())
	})
}
