package scenarios

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
)

// model holds all issues outside the trash, project by project in the order of ranks, and evaluates a filter on each in turn.
type model struct {
	*rand.Rand
	all   []*fact
	byKey map[string]*fact
}

// fact is one issue. Its values are keyed by groupings, orders and a few names of the model's own.
type fact struct {
	key      string
	values   map[string][]string
	estimate float64
	parent   *fact
	links    []gjson.Result
}

func (f *fact) value(name string) string { return store.First(f.values[name]) }

func (f *fact) has(name string, wanted ...string) bool {
	return slices.ContainsFunc(f.values[name], func(v string) bool { return slices.Contains(wanted, v) })
}

func (m *model) read(p project) {
	m.all, m.byKey = nil, map[string]*fact{}
	for page := (vars{}); page != nil; {
		found := p.Do(`query($after: String) { issues(first: 250, after: $after, filter: {or: [{projectArchived: true}, {projectArchived: false}]}) {
			pageInfo { hasNextPage endCursor } nodes { key estimate startedAt completedAt dueDate priority type { id } labels { id } parent { id key }
				project { id archivedAt space { id } } status { id name category } assignee { id name } sprint { id state }
				customFields { field { name } display } links { direction type { id blocking } issue { key } } } } }`, page).Get("issues")
		for _, i := range found.Get("nodes").Array() {
			f := &fact{key: i.Get("key").Str, estimate: i.Get("estimate").Num, links: i.Get("links").Array(), values: map[string][]string{}}
			for name, path := range map[string]string{
				"PROJECT": "project.id", "PARENT": "parent.id", "STATUS": "status.id", "STATUS_CATEGORY": "status.category", "ASSIGNEE": "assignee.id",
				"PRIORITY": "priority", "TYPE": "type.id", "LABEL": "labels.#.id", "SPRINT": "sprint.id", "ESTIMATE": "estimate", "DUE_DATE": "dueDate",
				"COMPLETED_AT": "completedAt", "startedAt": "startedAt", "space": "project.space.id", "archivedAt": "project.archivedAt",
				"sprintState": "sprint.state", "parentKey": "parent.key", "statusName": "status.name", "assigneeName": "assignee.name",
				"points": `customFields.#(field.name=="Points").display`,
			} {
				f.values[name] = texts(i.Get(path))
			}
			m.all, m.byKey[f.key] = append(m.all, f), f
		}
		if page = (vars{"after": found.Get("pageInfo.endCursor").Str}); !found.Get("pageInfo.hasNextPage").Bool() {
			page = nil
		}
	}
	for _, f := range m.all {
		f.parent = m.byKey[f.value("parentKey")]
	}
}

func (m *model) linked(f *fact, test func(link gjson.Result, other *fact) bool) bool {
	return slices.ContainsFunc(f.links, func(l gjson.Result) bool { return test(l, m.byKey[l.Get("issue.key").Str]) })
}

func (m *model) blocked(f *fact) bool {
	return m.linked(f, func(l gjson.Result, source *fact) bool {
		return l.Get("direction").Str == "INWARD" && l.Get("type.blocking").Bool() && !source.has("STATUS_CATEGORY", "DONE", "CANCELLED")
	})
}

func (m *model) one(of ...string) string { return of[m.IntN(len(of))] }

func (m *model) someIssue() *fact { return m.all[m.IntN(len(m.all))] }

func sortedIDs(byName map[string]string) []string {
	return store.Map(slices.Sorted(maps.Keys(byName)), func(name string) string { return byName[name] })
}

// filter returns a random filter that nests at most so deep, and what it means.
func (m *model) filter(depth int, linkTypes []string, points string) (vars, func(*fact) bool) {
	yes, other := m.IntN(2) == 0, m.someIssue()
	inner := func() (vars, func(*fact) bool) { return m.filter(depth-1, linkTypes, points) }
	switch kind := m.IntN(12 + 6*min(depth, 1)); kind {
	case 0:
		keys := []string{other.key, m.someIssue().key}
		return vars{"id": in(keys...)}, func(f *fact) bool { return slices.Contains(keys, f.key) }
	case 1:
		return vars{"space": in(other.value("space"))}, func(f *fact) bool { return f.has("space", other.value("space")) }
	case 2:
		above := []*fact{cmp.Or(other.parent, other), m.all[0]}[:1+m.IntN(2)]
		return vars{"ancestor": in(store.Map(above, func(f *fact) string { return f.key })...)}, func(f *fact) bool {
			for f = f.parent; f != nil; f = f.parent {
				if slices.Contains(above, f) {
					return true
				}
			}
			return false
		}
	case 3:
		return vars{"estimate": vars{"gte": other.estimate}}, func(f *fact) bool { return f.value("ESTIMATE") != "" && f.estimate >= other.estimate }
	case 4:
		name := m.one("estimate", "startedAt", "completedAt", "ancestor")
		held := map[string]string{"estimate": "ESTIMATE", "startedAt": "startedAt", "completedAt": "COMPLETED_AT", "ancestor": "PARENT"}[name]
		return vars{name: vars{"isEmpty": yes}}, func(f *fact) bool { return (f.value(held) == "") == yes }
	case 5:
		name := m.one("startedAt", "completedAt")
		held := strings.Replace(name, "completedAt", "COMPLETED_AT", 1)
		at := cmp.Or(other.value(held), "2100-01-01T00:00:00Z")
		return vars{name: vars{"lte": at}}, func(f *fact) bool { return f.value(held) != "" && !instant(f.value(held)).After(instant(at)) }
	case 6:
		state := m.one("PLANNED", "ACTIVE", "COMPLETED")
		return vars{"sprintState": []string{state}}, func(f *fact) bool { return f.has("sprintState", state) }
	case 7, 8:
		return vars{"isBlocked": yes}, func(f *fact) bool { return m.blocked(f) == yes }
	case 9:
		return vars{"projectArchived": yes}, func(f *fact) bool { return (f.value("archivedAt") != "") == yes }
	case 10:
		return vars{"customField": vars{"fieldId": points, "number": vars{"isEmpty": yes}}}, func(f *fact) bool { return (f.value("points") == "") == yes }
	case 11:
		return vars{"priority": other.values["PRIORITY"]}, func(f *fact) bool { return f.has("PRIORITY", other.value("PRIORITY")) }
	case 12:
		filter, holds := inner()
		return vars{"not": filter}, func(f *fact) bool { return !holds(f) }
	case 13, 14:
		a, holdsA := inner()
		b, holdsB := inner()
		if kind == 13 {
			return vars{"and": []vars{a, b}}, func(f *fact) bool { return holdsA(f) && holdsB(f) }
		}
		return vars{"or": []vars{a, b}}, func(f *fact) bool { return holdsA(f) || holdsB(f) }
	}
	link, direction, linkType, far := vars{}, m.one("", "INWARD", "OUTWARD"), m.one(append(linkTypes, "", "")...), func(*fact) bool { return true }
	if direction != "" {
		link["direction"] = direction
	}
	if linkType != "" {
		link["type"] = in(linkType)
	}
	if m.IntN(4) > 0 {
		link["issue"], far = inner()
	}
	return vars{"link": link}, func(f *fact) bool {
		return m.linked(f, func(l gjson.Result, other *fact) bool {
			return strings.HasPrefix(l.Get("direction").Str, direction) && strings.HasPrefix(l.Get("type.id").Str, linkType) && far(other)
		})
	}
}

// sortKey returns a text that sorts as the issue does in an order, ties aside. It is empty where the issue has no value.
func (f *fact) sortKey(order string) string {
	switch {
	case f.value(order) == "":
		return ""
	case order == "STATUS":
		return fmt.Sprint(slices.Index(catalog.Categories, catalog.Category(f.value("STATUS_CATEGORY"))), strings.ToLower(f.value("statusName")))
	case order == "ASSIGNEE":
		return strings.ToLower(f.value("assigneeName"))
	case order == "COMPLETED_AT":
		return fmt.Sprint(instant(f.value(order)).UnixMicro())
	case order == "ESTIMATE":
		return fmt.Sprintf("%08.2f", f.estimate)
	}
	return f.value(order)
}

func instant(text string) time.Time { return gjson.Result{Type: gjson.String, Str: text}.Time() }
