package api_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

// blank is quick to store and to index.
var blank = "x" + strings.Repeat(" ", 250_000) + "x"

func (p *pressed) longIssues(n int) (keys []string) {
	for range n {
		keys = append(keys, p.NewIssue("Long", vars{"description": blank}))
	}
	return keys
}

func TestAnUpdateOfManyLongIssuesHoldsAFewAtATime(t *testing.T) {
	p := newPressed(t)
	keys := p.longIssues(40)
	before := p.memory.Stat().Peak
	p.Mutate("updateIssues", vars{"ids": keys, "patch": vars{"title": "Renamed", "description": blank + "y"}}, "__typename")
	assert.Less(t, p.memory.Stat().Peak, before+len(blank), "it needs no more than making one of them did")

	for _, i := range p.Do(`{ issues { nodes { title version description } } }`).Get("issues.nodes").Array() {
		assert.Equal(t, "Renamed", i.Get("title").Str)
		assert.EqualValues(t, 2, i.Get("version").Int())
		assert.Len(t, i.Get("description").Str, len(blank)+1)
	}
}

func TestARefusalInALaterPartNamesItsIssueAndUndoesTheOthers(t *testing.T) {
	p := newPressed(t)
	keys := p.longIssues(8)
	refusal := p.Refused(fault.HierarchyViolation, "updateIssues", vars{"ids": keys, "patch": vars{"title": "Renamed", "parentId": keys[7]}})
	assert.Equal(t, keys[7], refusal.Get("extensions.issueKey").Str)
	assert.NotContains(t, p.Do(`{ issues { nodes { title } } }`).Raw, "Renamed")
}

func TestAWriteWithNoRoomWaitsWithoutItsLockAndIsAppliedOnce(t *testing.T) {
	p := newPressed(t)
	keys := p.longIssues(8)
	free := p.fill()
	for _, title := range []string{"First", "Second"} { // One has the turn.
		p.running.Go(func() {
			answer := p.Send(graphtest.Mutation("updateIssues", "__typename"), vars{"input": vars{"ids": keys, "patch": vars{"title": title}}})
			assert.False(t, answer.Get("errors").Exists(), answer.Raw)
		})
	}
	p.await(1)
	p.NewIssue("Meanwhile")
	free()
	p.running.Wait()
	assert.Equal(t, "[3,3,3,3,3,3,3,3,1]", p.Do(`{ issues(orderBy: {field: NUMBER}) { nodes { version } } }`).Get("issues.nodes.#.version").Raw)
}

func TestALargeRequestWritesInTheRoomThatItWasAdmittedWith(t *testing.T) {
	p := newPressed(t)
	issues := slices.Repeat([]vars{{"projectId": "WEB", "title": "Long", "description": blank}}, 44)
	p.Mutate("createIssues", vars{"issues": issues}, "__typename")
}

func TestATreeOfSeveralBatchesMovesWhole(t *testing.T) {
	p := newPressed(t)
	p.NewProjectIn(p.Space, "OPS")
	const children = store.BatchRows + store.MaxBatch
	root := p.NewIssue("Root", vars{"typeId": p.Types["Epic"]})
	for range children / store.MaxBatch {
		p.Mutate("createIssues", vars{"issues": slices.Repeat([]vars{{"projectId": "WEB", "title": "Child", "parentId": root}}, store.MaxBatch)}, "__typename")
	}
	count := func(project string) int64 {
		return p.Do(fmt.Sprintf(`{ project(id: %q) { issues { totalCount } } }`, project)).Get("project.issues.totalCount").Int()
	}

	moved := p.Mutate("transferIssue", vars{"id": root, "projectId": "OPS"}, "issues { key }").Get("issues.#.key").Array()
	assert.Equal(t, fmt.Sprint("OPS-", children+1), moved[children].Str)
	assert.Zero(t, count("WEB"))
	assert.EqualValues(t, children+1, count("OPS"))
	p.Mutate("deleteIssue", vars{"id": root}, "__typename")
	assert.Zero(t, count("OPS"))
}

func TestTextValuesAreSentAsTheyAre(t *testing.T) {
	p := newPressed(t)
	field := p.Mutate("createCustomField", vars{"spaceId": p.Space, "name": "Log", "type": "TEXT"}, "customField { id }").Get("customField.id").Str
	p.Mutate("setCustomFieldEnabled", vars{"projectId": p.ID, "fieldId": field, "enabled": true}, "__typename")
	allocated := func(filler string) uint64 {
		var keys []string
		for range 16 {
			keys = append(keys, p.NewIssue("A"))
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		p.Mutate("updateIssues", vars{"ids": keys, "patch": vars{"setCustomFields": []vars{{"fieldId": field, "text": strings.Repeat(filler, 100_000)}}}}, "__typename")
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	assert.Less(t, allocated("<"), 2*allocated("."), "JSON would take six bytes for each")
}

func TestSearchKeysArePaidForBeforeTheyAreBuilt(t *testing.T) {
	p := newPressed(t)
	const issues = 40
	ligatures := strings.Repeat("\ufdfa", 80_000) // Each stands for a phrase of 33 bytes.
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	p.Refused(fault.LimitExceeded, "createIssues", vars{"issues": slices.Repeat([]vars{{"projectId": "WEB", "title": "A", "description": ligatures}}, issues)})
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(4*budgetSize), "garbage included")
}
