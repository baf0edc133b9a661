package catalog

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/docket/docket/store"
)

func anyWorkflow(t *rapid.T) *Workflow {
	w := &Workflow{}
	for i := range rapid.IntRange(2, 7).Draw(t, "statuses") {
		w.StatusIDs = append(w.StatusIDs, store.ID{byte(i + 1)})
	}
	w.InitialStatusID = w.StatusIDs[0]
	w.setTransitions(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Transition {
		return Transition{rapid.SampledFrom(append(slices.Clone(w.StatusIDs), store.ID{})).Draw(t, "from"), rapid.SampledFrom(w.StatusIDs).Draw(t, "to")}
	}), 0, 10).Draw(t, "transitions"))
	return w
}

func TestReachableIsTheClosureOfTheTransitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := anyWorkflow(t)
		path := map[Transition]bool{}
		for _, step := range w.Transitions {
			for _, from := range w.StatusIDs {
				if step.FromID == from || step.FromID.IsZero() {
					path[Transition{from, step.ToID}] = true
				}
			}
		}
		for _, via := range w.StatusIDs {
			for _, from := range w.StatusIDs {
				for _, to := range w.StatusIDs {
					path[Transition{from, to}] = path[Transition{from, to}] || path[Transition{from, via}] && path[Transition{via, to}]
				}
			}
		}
		for _, from := range w.StatusIDs {
			require.Equal(t, store.Filter(w.StatusIDs, func(to store.ID) bool { return to != from && path[Transition{from, to}] }), w.Reachable(from))
		}
	})
}

func TestReplacingAStatusLosesNoPath(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := anyWorkflow(t)
		old, heir := w.StatusIDs[0], rapid.SampledFrom([]store.ID{w.StatusIDs[1], {99}}).Draw(t, "heir")
		replaced := w.Replaced(old, heir)
		require.True(t, !replaced.Has(old) && replaced.Has(heir) && replaced.InitialStatusID == heir)
		for _, from := range w.StatusIDs[1:] {
			require.Subset(t, replaced.Reachable(from), store.Filter(w.Reachable(from), func(to store.ID) bool { return to != old }))
		}
	})
}
