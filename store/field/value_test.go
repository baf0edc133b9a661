package field

import (
	"cmp"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestNumberKeysSortAsTheirNumbers(t *testing.T) {
	require.Equal(t, NumberKey(0), NumberKey(math.Copysign(0, -1)))
	rapid.Check(t, func(t *rapid.T) {
		a, b := rapid.Float64().Draw(t, "a"), rapid.Float64().Draw(t, "b")
		require.Equal(t, cmp.Compare(a, b), cmp.Compare(NumberKey(a), NumberKey(b)))
	})
}
