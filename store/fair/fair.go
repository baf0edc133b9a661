// Package fair shares a fixed number of slots, such as database connections, among tenants and then among callers.
//
// A slot cannot be taken back, so no tenant may fill all that the others have left, and no caller all that is left
// to its tenant: a newcomer finds a slot at once, however slow the work under way. When more want a slot than
// may have one, the next goes to the tenant that holds fewest, and there to the caller that holds fewest.
package fair

import (
	"context"
	"sync"
	"time"
)

// Party is who work is done for. The zero Party is the server itself.
type Party struct{ Tenant, Caller string }

// recently is how long a party counts as active after it took a slot. It spans the gap between a client's requests.
const recently = 10 * time.Millisecond

// Scheduler hands out slots.
type Scheduler struct {
	slots, crowded int

	mu     sync.Mutex
	root   group
	waited time.Duration
	// recheck is set while a free slot is withheld from a party that gives way.
	recheck *time.Timer
}

// New returns a scheduler of so many slots.
func New(slots int) *Scheduler { return &Scheduler{slots: slots, crowded: slots} }

// GiveWayAt slows a party that holds so many slots to one more in every 10 ms, while a rival that needs fewer is
// active. Slots outnumber cores, so a free slot alone would not get that rival its share of the processor.
func (s *Scheduler) GiveWayAt(slots int) *Scheduler {
	s.crowded = slots
	return s
}

// perLock is how many slots keep a lock busy: one holds it, and one is ready to take it. More only add
// processes that take turns, and each finds the processor's caches cold.
const perLock = 2

// SetContended says whether a tenant's latest work had to wait for a lock. While it did, a tenant that holds
// two slots gets one more only in every 10 ms. Call it while holding a slot.
func (s *Scheduler) SetContended(tenant string, contended bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if g := s.root.members[tenant]; g != nil && g.contended != contended {
		g.contended = contended
		s.dispatch(time.Now())
	}
}

// Acquire waits for a slot, or until ctx ends. The caller calls release once.
func (s *Scheduler) Acquire(ctx context.Context, party Party) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	since, granted := time.Now(), make(chan struct{})
	s.mu.Lock()
	caller := s.root.member(party.Tenant).member(party.Caller)
	request := caller.enqueue(granted)
	s.dispatch(since)
	waits := request.Value != nil
	s.mu.Unlock()

	release = func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		caller.release()
		s.dispatch(time.Now())
	}
	if !waits {
		return release, nil
	}
	select {
	case <-granted:
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waited += time.Since(since)
	if request.Value != nil {
		caller.dequeue(request)
		return nil, ctx.Err()
	}
	return release, nil
}

// dispatch grants every slot that a waiting party may have.
func (s *Scheduler) dispatch(now time.Time) {
	for s.root.held < s.slots {
		caller := s.next(&s.root, s.slots, now)
		if caller == nil {
			return
		}
		close(caller.grant(now, s.crowded))
	}
}

// next returns the caller beneath g whose turn it is, or nil. g may hold up to limit slots.
func (s *Scheduler) next(g *group, limit int, now time.Time) (caller *group) {
	if g.isCaller() {
		return g
	}
	fewest := limit
	// No more members hold a slot than there are slots, so this ends early however many wait.
	for e := g.queue.Front(); e != nil && fewest > 0; e = e.Next() {
		member := e.Value.(*group)
		allowed := share(limit - (g.held - member.held))
		if member.held >= min(allowed, fewest) || s.givesWay(member, now) {
			continue
		}
		if found := s.next(member, allowed, now); found != nil {
			caller, fewest = found, member.held
		}
	}
	return caller
}

// share returns how many of the slots that others have left one party may take: all but a sixth, or else the last.
func share(left int) int {
	if left <= 1 {
		return left
	}
	return left - (left+5)/6
}

func (s *Scheduler) givesWay(g *group, now time.Time) bool {
	rival := g.parent.modest
	crowdsOut := g.held >= s.crowded && rival.name != g.name && now.Sub(rival.at) <= recently
	queuesUp := g.contended && g.held >= perLock
	if !crowdsOut && !queuesUp || now.Sub(g.grantedAt) > recently {
		return false
	}
	if s.recheck == nil {
		s.recheck = time.AfterFunc(recently, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.recheck = nil
			s.dispatch(time.Now())
		})
	}
	return true
}

// Stat describes a scheduler at one instant.
type Stat struct {
	Held, Waiting int
	// Waited is the sum of all waits that have ended.
	Waited time.Duration
}

// Stat returns the scheduler's state.
func (s *Scheduler) Stat() Stat {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Stat{s.root.held, s.root.waiting, s.waited}
}
