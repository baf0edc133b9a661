package search

import (
	"sync/atomic"
	"time"
)

// probePause is the least time between the end of one probe and the start of the next.
const probePause = 500 * time.Millisecond

// breaker opens at the first failure, since the database can answer instead, and closes at the first success.
type breaker struct {
	open    atomic.Bool
	probing atomic.Bool
}

func (b *breaker) isOpen() bool { return b.open.Load() }

func (b *breaker) set(open bool) (changed bool) { return b.open.Swap(open) != open }

// probe runs try in the background, unless another probe is running or has just ended.
func (b *breaker) probe(try func()) {
	if b.probing.CompareAndSwap(false, true) {
		go func() {
			try()
			time.AfterFunc(probePause, func() { b.probing.Store(false) })
		}()
	}
}
