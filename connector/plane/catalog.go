package plane

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/docket/docket/connector/rest"
	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store/fault"
)

// entry is a state or a label. Work items hold only their ids.
type entry struct {
	ID       string  `json:"id"`
	Name     string  `json:"name"`
	Group    string  `json:"group"`
	Sequence float64 `json:"sequence"`
}

// catalog remembers a project's states or labels, since Plane allows only 60 requests a minute.
type catalog struct {
	project *project
	name    string

	mu      sync.Mutex
	entries []entry
	// unlisted holds ids that items have and the listing lacks, such as the triage state's.
	unlisted sync.Map
}

// find returns the first entry that matches, or the zero entry. It reads the catalog again before it gives up.
func (c *catalog) find(ctx context.Context, match func(entry) bool) (entry, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.ContainsFunc(c.entries, match) {
		entries, err := all[entry](ctx, c.project, c.name)
		if err != nil {
			return entry{}, err
		}
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.Sequence, b.Sequence) })
		c.entries = entries
	}
	if at := slices.IndexFunc(c.entries, match); at >= 0 {
		return c.entries[at], nil
	}
	return entry{}, nil
}

func (c *catalog) byID(ctx context.Context, id string) (entry, error) {
	if _, unlisted := c.unlisted.Load(id); unlisted {
		return entry{}, nil
	}
	found, err := c.find(ctx, func(e entry) bool { return e.ID == id })
	if err == nil && found.ID == "" {
		c.unlisted.Store(id, nil)
	}
	return found, err
}

func category(group string) string {
	switch group {
	case "unstarted":
		return tracker.Todo
	case "started":
		return tracker.Started
	case "completed":
		return tracker.Done
	case "cancelled":
		return tracker.Cancelled
	default:
		return tracker.Backlog
	}
}

// stateID returns the project's first state of a category.
func (p *project) stateID(ctx context.Context, want string) (string, error) {
	state, err := p.states.find(ctx, func(e entry) bool { return e.Group != "triage" && category(e.Group) == want })
	if err == nil && state.ID == "" {
		err = tracker.Fail(fault.TrackerRefused, "The Plane project %s has no state for %s.", p.identifier, want)
	}
	return state.ID, err
}

// labelID returns the id of the label with the name, making it where the project lacks it.
func (p *project) labelID(ctx context.Context, name string) (string, error) {
	label, err := p.labels.find(ctx, func(e entry) bool { return strings.EqualFold(e.Name, name) })
	if err != nil || label.ID != "" {
		return label.ID, err
	}
	// A conflict names the label that somebody else just made.
	answer, err := p.api.Send(ctx, http.MethodPost, p.path+"labels/", map[string]string{"name": name})
	if err == nil || answer.Status == http.StatusConflict {
		err = rest.Decode("", answer.Body, &label)
	}
	return label.ID, err
}
