package rank_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/docket/docket/store/rank"
)

// FuzzBetween holds that any two ranks of an epoch leave room below, between and above them.
func FuzzBetween(f *testing.F) {
	for _, seed := range [][2]string{
		{"i", "j"}, {"00001", "00002"}, {"000001", "00001"}, {"zzzzz", "zzzzzz"}, {"1", "10000000001"}, {"0zzzzzzzzz", "1"}, {"", "É"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		const epoch = 3
		low, high := rank.Start(epoch)+min(a, b), rank.Start(epoch)+max(a, b)
		stored := func(s string) bool { return rank.Valid(s) && !strings.HasSuffix(s, "0") }
		if !stored(low) || !stored(high) || low == high || max(len(low), len(high)) > rank.Max-5 {
			return
		}
		ranks := rank.Range{Epoch: epoch}
		order := []string{ranks.Between("", low), low, ranks.Between(low, high), high, ranks.Between(high, "")}
		require.IsIncreasing(t, order)
		for _, made := range order {
			require.True(t, stored(made), made)
			require.Equal(t, epoch, rank.Epoch(made))
		}
		require.IsIncreasing(t, []string{low, rank.JustAfter(low), high})
	})
}
