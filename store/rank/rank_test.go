package rank

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestANewRankLiesStrictlyBetweenAnyTwo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := rapid.StringMatching(`(0{0,8}|z{0,8})[0-9a-z]{0,12}[1-9a-z]`)
		bounds := []string{Start(7) + body.Draw(t, "a"), Start(7) + body.Draw(t, "b")}
		slices.Sort(bounds)
		for _, gap := range [][2]string{{bounds[0], bounds[1]}, {"", bounds[0]}, {bounds[1], ""}} {
			if gap[0] == gap[1] {
				continue
			}
			got := Range{Epoch: 7}.Between(gap[0], gap[1])
			require.True(t, gap[0] < got && (got < gap[1] || gap[1] == ""), "%q in %q", got, gap)
			require.True(t, Valid(got) && Epoch(got) == 7 && !strings.HasSuffix(got, "0"), got)
			require.Less(t, JustAfter(gap[0]), got)
		}
	})
}

func TestRepeatedDropsAtOnePlaceStayShort(t *testing.T) {
	first := Middle(0)
	second := After(first)
	for name, next := range map[string]func(string) string{
		"append":          func(last string) string { return Range{}.Between(max(last, second), "") },
		"prepend":         func(last string) string { return Range{}.Between("", min(last, first)) },
		"after one card":  func(last string) string { return Range{}.Between(first, last) },
		"before one card": func(last string) string { return Range{}.Between(last, second) },
	} {
		last := Range{}.Between(first, second)
		for range 5000 {
			last = next(last)
		}
		assert.LessOrEqual(t, len(last), Long, name)
	}
}

func TestADropBetweenTheEpochsStaysAboveTheFloor(t *testing.T) {
	rebalancing := Range{Epoch: 1, Floor: Before(Middle(1))}
	for _, gap := range [][2]string{{Middle(0), Middle(1)}, {"", Middle(1)}, {Middle(0), ""}, {"", ""}} {
		assert.Greater(t, rebalancing.Between(gap[0], gap[1]), rebalancing.Floor, gap)
	}
	assert.Equal(t, 0, Epoch(rebalancing.Between("", Middle(0))))
}
