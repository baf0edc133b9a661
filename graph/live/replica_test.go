package live_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
)

const (
	card = `fragment Card on Issue { id key title rank version priority matches(filter: $filter)
		status { id } labels { name } parent { id } links { id } comments { totalCount } }`
	loadBoard = `query($filter: IssueFilter, $first: Int, $last: ID!) { last: issue(id: $last) { id } project(id: "WEB") { changeCursor
		boards { columns { statuses { id } issues(filter: $filter, first: $first) { pageInfo { hasNextPage } nodes { ...Card } } } } } }` + card
	followBoard = `subscription($filter: IssueFilter, $after: String) {
		projectChanges(projectId: "WEB", after: $after) { cursor kind issueId issue { ...Card } } }` + card
)

// replica is a client that keeps a board as docs/live.md says to.
type replica struct {
	filter vars
	first  int
	// last is the id of the issue whose creation is the last change.
	last string

	cursor  string
	columns []column
	cards   map[string]gjson.Result
	done    bool
}

type column struct {
	statuses []string
	// end is the rank that the loaded page ends at, where more follow it.
	end string
}

func (c column) holds(card gjson.Result) bool {
	return slices.Contains(c.statuses, card.Get("status.id").Str) && (c.end == "" || card.Get("rank").Str <= c.end)
}

func (r *replica) load(from board) {
	data := from.Do(loadBoard, vars{"filter": r.filter, "first": r.first, "last": r.last})
	r.cursor, r.done = data.Get("project.changeCursor").Str, data.Get("last").IsObject()
	r.columns, r.cards = nil, map[string]gjson.Result{}
	for _, loaded := range data.Get("project.boards.0.columns").Array() {
		c := column{statuses: graphtest.Strings(loaded.Get("statuses.#.id"))}
		for _, card := range loaded.Get("issues.nodes").Array() {
			if r.cards[card.Get("id").Str] = card; loaded.Get("issues.pageInfo.hasNextPage").Bool() {
				c.end = card.Get("rank").Str
			}
		}
		r.columns = append(r.columns, c)
	}
}

// apply reports whether the change was one that needs no new load.
func (r *replica) apply(change gjson.Result) bool {
	if kind := change.Get("kind").Str; kind == "PROJECT_CHANGED" || kind == "RANKS_REBALANCED" {
		return false
	}
	id, card := change.Get("issueId").Str, change.Get("issue")
	r.cursor, r.done = change.Get("cursor").Str, id == r.last
	switch {
	case !card.Get("matches").Bool() || !slices.ContainsFunc(r.columns, func(c column) bool { return c.holds(card) }):
		delete(r.cards, id)
	case card.Get("version").Int() >= r.cards[id].Get("version").Int():
		r.cards[id] = card
	}
	return true
}

// follow keeps the board until the last change. It cuts its connection at random, and comes back to any server.
func (r *replica) follow(random *rand.Rand, servers ...board) {
	for r.load(pick(random, servers)); !r.done; {
		server := pick(random, servers)
		s := server.connect(server.Actor)
		s.Subscribe(followBoard, vars{"filter": r.filter, "after": r.cursor})
		for left := random.IntN(25); left > 0 && !r.done; left-- {
			if !r.apply(s.Change()) {
				r.load(pick(random, servers))
				break
			}
		}
		_ = s.Conn.CloseNow()
	}
}

// shown returns the cards that each of the columns holds, from the top.
func (r *replica) shown(columns []column) [][]string {
	cards := slices.SortedFunc(maps.Values(r.cards), func(a, b gjson.Result) int { return cmp.Compare(a.Get("rank").Str, b.Get("rank").Str) })
	return store.Map(columns, func(c column) []string { return store.Map(store.Filter(cards, c.holds), gjson.Result.String) })
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
