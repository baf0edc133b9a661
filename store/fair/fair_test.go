package fair

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// crowd asks for slots within a synctest bubble, and records who has one, oldest first.
type crowd struct {
	*Scheduler
	grants chan holder
	held   []holder
}

type holder struct {
	Party
	release func()
}

func newCrowd(s *Scheduler) *crowd { return &crowd{Scheduler: s, grants: make(chan holder, 100)} }

func (c *crowd) ask(ctx context.Context, party Party, times int) {
	for range times {
		go func() {
			if release, err := c.Acquire(ctx, party); err == nil {
				c.grants <- holder{party, release}
			}
		}()
		c.settle()
	}
}

func (c *crowd) settle() {
	for synctest.Wait(); len(c.grants) > 0; {
		c.held = append(c.held, <-c.grants)
	}
}

func (c *crowd) finish(i int) {
	c.held[i].release()
	c.held = append(c.held[:i], c.held[i+1:]...)
	c.settle()
}

func (c *crowd) heldBy(tenant string) (n int) {
	for _, h := range c.held {
		if h.Tenant == tenant {
			n++
		}
	}
	return n
}

func TestNewcomersFindASlotBesideSlowWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCrowd(New(12))
		c.ask(t.Context(), Party{"acme", "hog"}, 50)
		assert.Len(t, c.held, 8)
		for _, party := range []Party{{"acme", "ana"}, {"acme", "bo"}, {"other", "cy"}, {"third", "di"}} {
			c.ask(t.Context(), party, 1)
			assert.Equal(t, party, c.held[len(c.held)-1].Party)
		}
	})
}

func TestATenantGainsNothingByHavingManyCallers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCrowd(New(12))
		for i := range 100 {
			c.ask(t.Context(), Party{"many", strconv.Itoa(i)}, 1)
		}
		c.ask(t.Context(), Party{"few", "ana"}, 50)
		c.ask(t.Context(), Party{"few", "bo"}, 50)
		for range 30 {
			c.finish(0)
		}
		assert.InDelta(t, c.heldBy("many"), c.heldBy("few"), 2)
	})
}

func TestCallersTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCrowd(New(1))
		c.ask(t.Context(), Party{"acme", "a"}, 4)
		c.ask(t.Context(), Party{"acme", "b"}, 2)
		c.ask(t.Context(), Party{"other", "c"}, 2)
		order := ""
		for len(c.held) > 0 {
			order += c.held[0].Caller
			c.finish(0)
		}
		assert.Equal(t, "aacbcaba", order)
	})
}

func TestABusyPartyGivesWayOnlyWhileARivalIsActive(t *testing.T) {
	for rival, keeps := range map[Party]int{{"other", "ana"}: 3, {"acme", "ana"}: 3, {}: 8} {
		synctest.Test(t, func(t *testing.T) {
			c := newCrowd(New(12).GiveWayAt(3))
			c.ask(t.Context(), Party{"acme", "hog"}, 50)
			c.ask(t.Context(), rival, 1)
			c.finish(8)
			for range 8 {
				c.finish(0)
			}
			assert.Len(t, c.held, keeps)
			time.Sleep(3 * recently)
			c.settle()
			assert.Len(t, c.held, 8)
		})
	}
}

func TestATenantWhoseWorkQueuesForALockIsPacedUntilItStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newCrowd(New(12))
		c.ask(t.Context(), Party{"acme", "ana"}, 50)
		c.SetContended("acme", true)
		for range 10 {
			c.finish(0)
		}
		assert.Len(t, c.held, 2)
		c.ask(t.Context(), Party{"other", "bo"}, 3)
		assert.Len(t, c.held, 5, "another tenant is not paced")
		time.Sleep(2 * recently)
		c.settle()
		assert.Len(t, c.held, 6, "nor is slow work")
		c.SetContended("acme", false)
		c.settle()
		assert.Len(t, c.held, 8)
	})
}

func TestNoSlotIsLostOrGivenTwice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		slots := rapid.IntRange(1, 12).Draw(t, "slots")
		rapid.SyncTest(t, func(t *rapid.T) {
			c, name := newCrowd(New(slots).GiveWayAt(2)), rapid.SampledFrom([]string{"", "a", "b"})
			all, end := context.WithCancel(context.Background())
			defer end()
			some, leave := context.WithCancel(all)
			t.Repeat(map[string]func(*rapid.T){
				"ask":       func(t *rapid.T) { c.ask(all, Party{name.Draw(t, "tenant"), name.Draw(t, "caller")}, 2) },
				"ask, too":  func(t *rapid.T) { c.ask(some, Party{name.Draw(t, "tenant"), name.Draw(t, "caller")}, 2) },
				"give up":   func(*rapid.T) { leave(); c.settle() },
				"let pause": func(*rapid.T) { time.Sleep(recently); c.settle() },
				"finish": func(t *rapid.T) {
					if len(c.held) > 0 {
						c.finish(rapid.IntRange(0, len(c.held)-1).Draw(t, "which"))
					}
				},
				"": func(t *rapid.T) {
					require.Len(t, c.held, c.Stat().Held)
					require.LessOrEqual(t, len(c.held), slots)
				},
			})
			for len(c.held) > 0 {
				c.finish(0)
			}
			require.Zero(t, c.Stat().Waiting)
			require.Empty(t, c.root.members)
		})
	})
}
