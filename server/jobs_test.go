package server

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAJobRunsAgainAfterAFailureOrAPanic(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		start := time.Now()
		var rounds []time.Duration
		every(time.Minute, func(context.Context) error {
			switch rounds = append(rounds, time.Since(start)); len(rounds) {
			case 1:
				return errors.New("the database is away")
			case 2:
				panic("a bug")
			case 4:
				stop()
			}
			return nil
		}).keepRunning(ctx, "test")
		assert.Equal(t, []time.Duration{0, firstRetry, 3 * firstRetry, 3*firstRetry + time.Minute}, rounds)
	})
}
