package search

import (
	"context"
	"slices"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/issue"
)

// spareHits are asked for beyond the page, so that a few stale ones cost no second request.
const spareHits = 10

// inService is one search through the service.
type inService struct {
	tx      *store.Tx
	service *Service
	query   string
	filter  store.Query

	// ends holds, for each hit seen, the offset of the one after it.
	ends map[store.ID]uint16
	// more means that the service has hits that were not asked for.
	more bool
}

func (s *inService) order() store.Order[*issue.Issue] {
	return store.Order[*issue.Issue]{
		Name:      string(FromService),
		Stretches: []store.Stretch{store.By[uint16]("", "")},
		Position:  func(i *issue.Issue) store.Position { return store.Position{Key: s.ends[i.ID], Tie: i.ID} },
	}
}

func (s *inService) page(ctx context.Context, window *store.Window[*issue.Issue]) (store.Page[*issue.Issue], error) {
	pages, err := window.Load(1, func(seek store.Seek) ([][]*issue.Issue, error) {
		offset, _ := store.Deref(seek.Low).Key.(uint16)
		found, err := s.collect(ctx, int(offset), seek.Limit)
		return [][]*issue.Issue{found}, err
	})
	page := store.First(pages)
	page.HasNext = page.HasNext || s.more && len(page.Items) > 0
	return page, err
}

// collect asks until enough hits have passed the store and the filter, or the hits run out.
func (s *inService) collect(ctx context.Context, offset, enough int) (found []*issue.Issue, err error) {
	r := request{Query: s.query, Tenant: s.tx.Actor.Tenant, SpaceIDs: []store.ID{}, Offset: offset, Limit: enough + spareHits}
	if r.AllSpaces = s.tx.Actor.Spaces[access.Every] != access.None; !r.AllSpaces {
		spaces, err := store.SpaceIDs(ctx, s.tx)
		if err != nil {
			return nil, err
		}
		r.SpaceIDs = append(r.SpaceIDs, spaces...)
	}

	s.ends = map[store.ID]uint16{}
	// The bound on requests holds even where a service answers one hit at a time.
	for range maxOffset/maxLimit + 1 {
		if r.Limit = min(r.Limit, maxOffset-r.Offset); r.Limit <= 0 {
			return found, nil
		}
		a, err := s.service.ask(ctx, r)
		if err != nil {
			return nil, err
		}
		issues, err := s.load(ctx, r.Offset, a.Hits)
		if found = append(found, issues...); err != nil || len(found) >= enough || !a.HasMore {
			return found, err
		}
		r.Offset, r.Limit = r.Offset+len(a.Hits), maxLimit
	}
	s.more = r.Offset < maxOffset
	return found, nil
}

// load reads hits as the actor, so that only live issues within their reach come back.
func (s *inService) load(ctx context.Context, offset int, hits []hit) ([]*issue.Issue, error) {
	var ids []store.ID
	for n, h := range hits {
		if _, seen := s.ends[h.IssueID]; !seen {
			ids, s.ends[h.IssueID] = append(ids, h.IssueID), uint16(offset+n+1)
		}
	}
	lists, err := store.Related[issue.Issue](ctx, s.tx, ids, store.Select[issue.Issue]().Where("i.id = owner.id AND ?", s.filter))
	return slices.Concat(lists...), err
}
