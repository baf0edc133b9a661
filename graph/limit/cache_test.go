package limit_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/graph/limit"
)

func TestCacheKeepsWhatWasUsedLastWithinItsSize(t *testing.T) {
	cache := limit.NewCache(100, func(_ string, size int) int { return size })
	holds := func(key string) bool {
		_, ok := cache.Get(t.Context(), key)
		return ok
	}
	for i := range 30 {
		cache.Add(t.Context(), "busy", 10)
		cache.Add(t.Context(), strconv.Itoa(i), 10)
		assert.True(t, holds("busy"))
	}
	cache.Add(t.Context(), "huge", 90)

	assert.False(t, holds("huge"))
	for i := range 30 {
		assert.Equal(t, i >= 21, holds(strconv.Itoa(i)), "entry %d", i)
	}
}
