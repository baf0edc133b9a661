package issue

import (
	"cmp"
	"context"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue/rebalance"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/rank"
)

// head is where a locked project's next numbers and ranks come from.
type head struct {
	ProjectID    store.ID
	LastNumber   int
	RankEpoch    int
	RankFloor    string
	RebalanceDue bool
	LastRank     string
}

const headColumns = "project_id, last_number, rank_epoch, coalesce(rank_floor, '') AS rank_floor, rebalance_due"

func readHeads(ctx context.Context, tx *store.Tx, projects ...store.ID) (map[store.ID]*head, error) {
	rows, err := store.All[head](ctx, tx, store.SQL(`SELECT `+headColumns+`,
			coalesce((SELECT rank FROM stored_issue WHERE project_id = h.project_id ORDER BY rank DESC LIMIT 1), '') AS last_rank
		FROM project_head h WHERE project_id = ANY(?)`, projects))
	heads := map[store.ID]*head{}
	for _, h := range rows {
		heads[h.ProjectID] = h
	}
	return heads, err
}

func (h *head) ranks() rank.Range { return rank.Range{Epoch: h.RankEpoch, Floor: h.RankFloor} }

// append puts an issue last in the project, under the given number or with zero the next one.
func (h *head) append(i *Issue, p *project.Project, number int) {
	i.Number = cmp.Or(number, h.LastNumber+1)
	i.Key, i.Rank = keyOf(p.Key, i.Number), h.ranks().Between(h.LastRank, "")
	h.LastNumber, h.LastRank = max(h.LastNumber, i.Number), i.Rank
}

func (h *head) save(tx *store.Tx) {
	tx.Queue(store.SQL("UPDATE project_head SET last_number = ? WHERE project_id = ?", h.LastNumber, h.ProjectID))
	h.watch(tx, h.LastRank)
}

// watch asks for a rebalance where a new rank is long, unless a running one will get to it.
func (h *head) watch(tx *store.Tx, newRank string) {
	if len(newRank) > rank.Long && rank.Epoch(newRank) == h.RankEpoch && !h.RebalanceDue {
		rebalance.Request(tx, h.ProjectID)
	}
}

func saveKeys(tx *store.Tx, drafts []*draft) {
	tx.Queue(store.SQL("INSERT INTO issue_key (key, issue_id) SELECT * FROM unnest(?::text[], ?::uuid[])",
		store.Map(drafts, func(d *draft) string { return d.Key }), store.Map(drafts, (*draft).id)))
}
