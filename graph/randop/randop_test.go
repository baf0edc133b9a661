package randop_test

import (
	"flag"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/graph/randop"
	"github.com/docket/docket/server/demo"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

var (
	seed   = flag.Uint64("seed", 1, "of the random operations")
	rounds = flag.Int("rounds", 2000, "how many random operations to send")
)

func TestOperationsAreValidAndFollowFromTheSeed(t *testing.T) {
	schema := api.Schema()
	a, b := randop.New(schema, *seed), randop.New(schema, *seed)
	a.Odd, b.Odd = 0.2, 0.2
	for range 300 {
		ops := []randop.Operation{a.Query(), a.Mutation()}
		require.Equal(t, []randop.Operation{b.Query(), b.Mutation()}, ops)
		for _, op := range ops {
			_, errs := gqlparser.LoadQueryWithRules(schema, op.Query, nil)
			require.Empty(t, errs, op.Query)
		}
	}
}

func TestNoOperationIsAnsweredWithInternal(t *testing.T) {
	client := graphtest.New(t).As(demo.User())
	require.NoError(t, demo.Fill(t.Context(), client.DB))
	var g *randop.Generator
	committed := 0
	for round := range *rounds {
		// Start over now and then, or most ids would be of things long deleted.
		if round%200 == 0 {
			g = randop.New(api.Schema(), *seed<<32+uint64(round))
			// With no credentials, nothing calls out to a tracker.
			g.Depth, g.Skip = 3, []string{"Mutation.setTrackerCredentials"}
			if round < *rounds-200 {
				g.Skip = append(g.Skip, "Mutation.deleteProject")
			}
			require.NoError(t, g.Learn([]byte(client.Do(randop.Survey).Raw)))
		}
		g.Odd = []float64{0, 0.05, 0.3}[round%3]
		op := g.Mutation()
		if round%4 == 0 {
			op = g.Query()
		}
		response := client.Send(op.Query, op.Variables)
		require.NoError(t, g.Learn([]byte(response.Raw)))
		for _, code := range graphtest.Strings(response.Get("errors.#.extensions.code")) {
			if !assert.NotContains(t, []string{"INTERNAL", "UNAVAILABLE"}, code, "%.2000s\n%.200v", op.Query, op.Variables) {
				break
			}
		}
		if strings.HasPrefix(op.Query, "mutation") && !response.Get("errors").Exists() {
			committed++
		}
	}
	assert.Greater(t, committed, *rounds/10, "too few mutations got past their checks")
}
