package fair

import (
	"container/list"
	"time"
)

// group is a node in a tree of three levels: everyone, a tenant and a caller. It exists while it holds or awaits a slot.
type group struct {
	name    string
	parent  *group
	members map[string]*group

	held, waiting int
	// queue holds the members that wait, the least recently served first. A caller's holds a channel for each request.
	queue list.List
	// place is in the parent's queue.
	place *list.Element

	grantedAt time.Time
	contended bool
	// modest is the last member that took a slot and wanted only a few.
	modest struct {
		name string
		at   time.Time
	}
}

func (g *group) isCaller() bool { return g.parent != nil && g.parent.parent != nil }

func (g *group) member(name string) *group {
	if g.members == nil {
		g.members = map[string]*group{}
	}
	m := g.members[name]
	if m == nil {
		m = &group{name: name, parent: g}
		g.members[name] = m
	}
	return m
}

// enqueue adds a request of the caller g. The element's value is nil once the request has left the queue.
func (g *group) enqueue(granted chan struct{}) *list.Element {
	g.count(0, +1)
	return g.queue.PushBack(granted)
}

func (g *group) dequeue(request *list.Element) chan struct{} {
	granted := g.queue.Remove(request).(chan struct{})
	request.Value = nil
	g.count(0, -1)
	return granted
}

// grant gives a slot to the oldest request of the caller g, and returns that request's channel.
func (g *group) grant(now time.Time, crowded int) chan struct{} {
	g.count(+1, 0)
	granted := g.dequeue(g.queue.Front())
	for ; g.parent != nil; g = g.parent {
		g.grantedAt = now
		if g.place != nil {
			g.parent.queue.MoveToBack(g.place)
		} else if g.held < crowded && g.name != "" { // Nobody gives way to the server's own polling.
			g.parent.modest.name, g.parent.modest.at = g.name, now
		}
	}
	return granted
}

func (g *group) release() { g.count(-1, 0) }

// count adds to the counts of g and the groups above it, and keeps each in its parent's queue and map only while needed.
func (g *group) count(held, waiting int) {
	g.held, g.waiting = g.held+held, g.waiting+waiting
	if g.parent == nil {
		return
	}
	switch {
	case g.waiting > 0 && g.place == nil:
		g.place = g.parent.queue.PushBack(g)
	case g.waiting == 0 && g.place != nil:
		g.parent.queue.Remove(g.place)
		g.place = nil
	}
	if g.held == 0 && g.waiting == 0 {
		delete(g.parent.members, g.name)
	}
	g.parent.count(held, waiting)
}
