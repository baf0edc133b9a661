package scenarios

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue/rebalance"
	"github.com/docket/docket/store/rank"
)

func (p project) requireSoundRanks() (longest int) {
	ranks := p.walk("rank", 250, nil)
	require.True(p.T, slices.IsSorted(ranks))
	require.Len(p.T, store.Unique(ranks), len(ranks))
	for _, r := range ranks {
		require.Regexp(p.T, "^[0-9a-z]+$", r)
		longest = max(longest, len(r))
	}
	require.LessOrEqual(p.T, longest, rank.Max)
	return longest
}

// rebalanceStep asks for a rebalance where start is set, and runs one batch.
func (p project) rebalanceStep(start bool, batch int) bool {
	more, err := store.Write(p.T.Context(), p.DB, p.Actor, func(tx *store.Tx) (bool, error) {
		if start {
			rebalance.Request(tx, store.ParseID(p.ID))
		}
		return rebalance.Step(p.T.Context(), tx, store.ParseID(p.ID), batch)
	})
	require.NoError(p.T, err)
	return more
}

// drop moves a key in the list model to just after another.
func drop(order []string, key, after string) []string {
	order = slices.DeleteFunc(order, func(k string) bool { return k == key })
	return slices.Insert(order, slices.Index(order, after)+1, key)
}

func TestManyDropsIntoOneGapKeepRanksShort(t *testing.T) {
	p := newProject(t)
	order := p.fill(5000, nil)
	for _, key := range slices.Clone(order[3500:]) {
		p.do("moveIssue", vars{"id": key, "afterId": order[0]})
		order = drop(order, key, order[0])
	}
	assert.Equal(t, order, p.walk("key", 250, nil))
	assert.LessOrEqual(t, p.requireSoundRanks(), rank.Long)
}

// zigzag drops three cards between each other, which makes ranks grow as fast as they can, and returns the new order.
func (p project) zigzag(order []string, until func(longest int) bool) []string {
	for i := 0; ; i++ {
		key, after := order[1+2*(i%2)], order[2-i%2]
		moved := p.Mutate("moveIssue", vars{"id": key, "afterId": after}, "issue { rank }")
		if order = drop(order, key, after); until(len(moved.Get("issue.rank").Str)) {
			return order
		}
	}
}

func TestALongRankStartsAnEvenRebalance(t *testing.T) {
	p := newProject(t)
	order := p.zigzag(p.fill(250, nil), func(length int) bool { return length > rank.Long })
	p.do("deleteIssue", vars{"id": order[100]})
	before := p.issue(order[1], "version updatedAt").Raw

	require.NoError(t, rebalance.Run(t.Context(), p.DB))
	p.do("restoreIssue", vars{"id": order[100]})
	assert.Equal(t, order, p.walk("key", 250, nil))
	assert.Less(t, p.requireSoundRanks(), 10)
	assert.Equal(t, before, p.issue(order[1], "version updatedAt").Raw)
}

func TestDragsThatOutrunTheRebalancerStillSucceed(t *testing.T) {
	p := newProject(t)
	longest := 0
	order := p.zigzag(p.fill(6, nil), func(length int) bool {
		longest = max(longest, length)
		return longest > rank.Long && length < 20
	})
	assert.Equal(t, rank.Max, longest)
	assert.Equal(t, order, p.walk("key", 250, nil))
	p.requireSoundRanks()
}

func TestDropsDuringARebalanceAllSucceed(t *testing.T) {
	p := newProject(t)
	order := p.fill(600, nil)
	dropped, others := order[:20], order[20:]
	p.rebalanceStep(true, 10)
	inParallel(22, func(i int) {
		if i < 20 {
			p.do("moveIssue", vars{"id": dropped[i], "afterId": others[300]})
		} else {
			assert.NoError(t, rebalance.Run(t.Context(), p.DB)) // It resumes what another began.
		}
	})
	got := p.walk("key", 250, nil)
	assert.ElementsMatch(t, dropped, got[301:321])
	assert.Equal(t, others, slices.Delete(got, 301, 321))
	p.requireSoundRanks()
}

func TestACursorExpiresADayAfterARebalance(t *testing.T) {
	p := newProject(t)
	keys := p.fill(4, nil)
	cursor := p.page(vars{"first": 2}).Get("pageInfo.endCursor").Str
	p.rebalanceStep(true, 10)
	require.NoError(t, rebalance.ForgetOldRanks(t.Context(), p.DB, time.Now().Add(23*time.Hour)))
	assert.Equal(t, keys[2:], texts(p.page(vars{"after": cursor}).Get("nodes.#.key")))
	assert.Equal(t, keys[:1], texts(p.page(vars{"before": cursor}).Get("nodes.#.key")))
	require.NoError(t, rebalance.ForgetOldRanks(t.Context(), p.DB, time.Now().Add(25*time.Hour)))
	p.Fails(fault.CursorExpired, listQuery, vars{"id": p.ID, "after": cursor})
}

// A reader pages through the list meanwhile: each issue that nobody touched must show exactly once.
func TestRandomCreatesDragsAndRebalancesMatchAList(t *testing.T) {
	t.Parallel()
	client := graphtest.New(t)
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := project{client.NewProject(fmt.Sprint("P", seed))}
		order := p.fill(12, nil)
		pick := func() string { return order[random.IntN(len(order))] }
		var seen []string
		untouched, args := slices.Clone(order), vars{"first": 2}

		for step := range 120 {
			switch key, anchor := pick(), pick(); random.IntN(8) {
			case 0:
				order = append(order, p.NewIssue("new"))
			case 1, 2:
				p.rebalanceStep(random.IntN(3) == 0, 1+random.IntN(5))
			case 3, 4:
				if key == anchor {
					continue
				}
				untouched = slices.DeleteFunc(untouched, func(k string) bool { return k == key })
				if order = drop(order, key, anchor); step%2 == 0 {
					p.do("moveIssue", vars{"id": key, "afterId": anchor})
				} else {
					p.do("moveIssue", vars{"id": key, "beforeId": anchor})
					order = drop(order, anchor, key)
				}
			default:
				page := p.page(args)
				seen, args["after"] = append(seen, texts(page.Get("nodes.#.key"))...), page.Get("pageInfo.endCursor").Value()
				if !page.Get("pageInfo.hasNextPage").Bool() {
					require.Equal(t, untouched, slices.DeleteFunc(seen, func(k string) bool { return !slices.Contains(untouched, k) }), "seed %d", seed)
					seen, untouched, args = nil, slices.Clone(order), vars{"first": 2}
				}
			}
			require.Equal(t, order, p.walk("key", 250, nil), "seed %d, step %d", seed, step)
		}
		p.requireSoundRanks()
	}
}
