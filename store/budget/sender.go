package budget

import (
	"io"
	"runtime"
	"slices"
	"sync"
	"time"
)

// While memory is short, a client must take a piece of its answer within Patience.
const (
	Patience  = 3 * time.Second
	pieceSize = 256 << 10
)

// Sender writes to one client, and drops it if it stalls while other requests are short of memory.
// One goroutine at a time may use it.
type Sender struct {
	budget *Budget
	drop   func()

	mu      sync.Mutex
	timer   *time.Timer
	writing bool
}

// Sender returns a Sender that calls drop to make the write under way fail.
func (b *Budget) Sender(drop func()) *Sender { return &Sender{budget: b, drop: drop} }

// Send writes the parts in their order.
func (s *Sender) Send(w io.Writer, parts ...[]byte) error {
	defer s.watch(false)
	for _, part := range parts {
		for piece := range slices.Chunk(part, pieceSize) {
			s.watch(true)
			if _, err := w.Write(piece); err != nil {
				return err
			}
			if len(part) > yieldAfter {
				runtime.Gosched()
			}
		}
	}
	return nil
}

func (s *Sender) watch(writing bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch s.writing = writing; {
	case s.timer == nil:
		s.timer = time.AfterFunc(Patience, s.stalled)
	case writing:
		s.timer.Reset(Patience)
	default:
		s.timer.Stop()
	}
}

func (s *Sender) stalled() {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !s.writing:
	case s.budget.short():
		s.drop()
	default:
		s.timer.Reset(Patience / 10)
	}
}

// short reports whether a request is waiting for room or has just found none.
func (b *Budget) short() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.blocked > 0 || time.Since(b.lastRefusal) < Patience/3
}
