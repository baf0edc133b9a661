package search

import (
	"context"
	"slices"

	"github.com/uptrace/bun"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/issue"
)

// spareHits are asked for beyond the page, so that a few stale ones cost no second request.
const spareHits = 10

// Hits is what the service said to one search, or why it said nothing.
type Hits struct {
	ids []store.ID
	// ends holds, for each hit seen, the offset of the one after it.
	ends map[store.ID]uint16
	// more means that the list goes on past the page.
	more bool
	err  error
}

// Ask returns the hits for a page of Issues, or nil for a query with no words.
// It holds no connection while it waits for the service, and the caller must hold none.
func (s *Service) Ask(ctx context.Context, db *store.DB, actor *access.Actor, in Input) *Hits {
	h := &Hits{ends: map[store.ID]uint16{}}
	if h.err = in.check(); h.err != nil {
		return h
	}
	asked, err := store.Read(ctx, db, actor, func(tx *store.Tx) (terms, error) { return parse(ctx, tx, in) })
	if h.err = err; err != nil {
		return h
	}
	if asked.words == nil {
		return nil
	}
	window, err := h.order().Window(in.pageArgs())
	if err != nil {
		if _, h.err = new(inDatabase).order().Window(in.pageArgs()); h.err != nil {
			return h
		}
		// The cursor is the database's. Only asking tells whether that is still the source in use.
		window, _ = h.order().Window(store.PageArgs{First: new(0)})
	}
	_, h.err = window.Load(1, func(seek store.Seek) ([][]*issue.Issue, error) {
		offset, _ := store.Deref(seek.Low).Key.(uint16)
		r := request{Query: asked.text(), Tenant: actor.Tenant, Offset: int(offset), Limit: seek.Limit + spareHits}
		r.confineTo(actor)
		return nil, h.collect(ctx, s, r, seek.Limit, func(ids []store.ID) ([]store.ID, error) {
			return store.Read(ctx, db, actor, func(tx *store.Tx) ([]store.ID, error) { return passing(ctx, tx, ids, asked) })
		})
	})
	return h
}

func (h *Hits) order() store.Order[*issue.Issue] {
	return store.Order[*issue.Issue]{
		Name:     string(FromService),
		Segments: []store.Segment{store.By[uint16]("", "")},
		Position: func(i *issue.Issue) store.Position { return store.Position{Key: h.ends[i.ID], Tie: i.ID} },
	}
}

// collect asks until enough hits have passed the sieve, or the hits run out.
func (h *Hits) collect(ctx context.Context, s *Service, r request, enough int, sieve func([]store.ID) ([]store.ID, error)) error {
	// The bound on requests holds even where a service answers one hit at a time.
	for range maxOffset/maxLimit + 1 {
		if r.Limit = min(r.Limit, maxOffset-r.Offset); r.Limit <= 0 {
			return nil
		}
		a, err := s.ask(ctx, r)
		if err != nil {
			return err
		}
		ids := h.unseen(r.Offset, a.Hits)
		// The last hits decide no further request, so reading the page is check enough.
		if a.HasMore {
			ids, err = sieve(ids)
		}
		if h.ids = append(h.ids, ids...); err != nil || !a.HasMore {
			return err
		}
		if h.more = len(h.ids) >= enough; h.more {
			h.ids = h.ids[:min(len(h.ids), enough+spareHits)]
			return nil
		}
		r.Offset, r.Limit = r.Offset+len(a.Hits), maxLimit
	}
	h.more = r.Offset < maxOffset
	return nil
}

func (h *Hits) unseen(offset int, hits []hit) (ids []store.ID) {
	for n, hit := range hits {
		if _, seen := h.ends[hit.IssueID]; !seen {
			ids, h.ends[hit.IssueID] = append(ids, hit.IssueID), uint16(offset+n+1)
		}
	}
	return ids
}

// passing returns those of the ids that are of live issues within the actor's reach, and pass the filter.
func passing(ctx context.Context, tx *store.Tx, ids []store.ID, asked terms) ([]store.ID, error) {
	matches, err := asked.condition(ctx, tx)
	if err != nil {
		return nil, err
	}
	type row struct{ ID store.ID }
	lists, err := store.Related[row](ctx, tx, ids, selectHit(matches).Column("id"))
	return store.Map(slices.Concat(lists...), func(r *row) store.ID { return r.ID }), err
}

// page reads the hits as the actor, in the snapshot of the whole response.
func (h *Hits) page(ctx context.Context, tx *store.Tx, window *store.Window[*issue.Issue], asked terms) (store.Page[*issue.Issue], error) {
	matches, err := asked.condition(ctx, tx)
	if err != nil {
		return store.Page[*issue.Issue]{}, err
	}
	pages, err := window.Load(1, func(store.Seek) ([][]*issue.Issue, error) {
		lists, err := store.Related[issue.Issue](ctx, tx, h.ids, selectHit(matches))
		return [][]*issue.Issue{slices.Concat(lists...)}, err
	})
	page := store.First(pages)
	page.HasNext = page.HasNext || h.more && len(page.Items) > 0
	return page, err
}

func selectHit(matches store.Query) *bun.SelectQuery {
	return store.Select[issue.Issue]().Where("i.id = owner.id AND ?", matches)
}
