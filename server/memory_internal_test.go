package server

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGosLimitFollowsTheBudgetTheHeapAndTheContainer(t *testing.T) {
	assert.EqualValues(t, 384, runtimeLimit(256, 20, math.MaxInt64))
	assert.EqualValues(t, 1250, runtimeLimit(256, 1000, math.MaxInt64))
	assert.EqualValues(t, 900, runtimeLimit(256, 950, 1000))
}
