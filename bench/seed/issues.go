package seed

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/rank"
)

// BusyNumber is the issue of each project that has many comments, links and children.
const BusyNumber = 1

// What every issue of a uniform project has.
const (
	UniformStatus = "QA Review"
	UniformLabel  = "error"
	UniformField  = "Severity"
	UniformOption = "Minor"
)

// fold is how the release folded these texts, whatever today's store does.
var fold = strings.ToLower

// share is how many of the issues have a value.
var fields = []struct {
	name    string
	kind    catalog.FieldType
	share   float64
	options []string
}{
	{"Severity", catalog.SingleSelectField, 0.8, []string{"Minor", "Major", "Critical", "Blocker"}},
	{"Points", catalog.NumberField, 0.8, nil},
	{"Customer", catalog.TextField, 0.8, nil},
	{"Target", catalog.DateField, 0.2, nil},
	{"Platforms", catalog.MultiSelectField, 0.2, []string{"Web", "Android", "iOS", "Desktop"}},
	{"Reviewer", catalog.UserField, 0.2, nil},
}

var statuses = slices.Concat(slices.Repeat([]string{"Done"}, 55), slices.Repeat([]string{"Backlog"}, 22),
	slices.Repeat([]string{"To Do"}, 9), slices.Repeat([]string{"Cancelled"}, 5), slices.Repeat([]string{"In Progress"}, 4),
	slices.Repeat([]string{"Code Review"}, 3), slices.Repeat([]string{"QA Review"}, 2))

// generator makes the same issues each time for a project of one size.
type generator struct {
	*rand.Rand
	vocabulary *rand.Zipf
	project    *Project
	size       int
	uniform    bool
	rank       string
	issues     []store.ID
	epics      []store.ID
	rows       map[string][][]any
}

func newGenerator(p *Project, size int, uniform bool) *generator {
	random := rand.New(rand.NewPCG(uint64(size), 0))
	return &generator{Rand: random, vocabulary: rand.NewZipf(random, 1.2, 12, uint64(len(words)-1)), project: p, size: size, uniform: uniform}
}

func (g *generator) add(table string, row ...any) { g.rows[table] = append(g.rows[table], row) }

func (g *generator) chance(share float64) bool { return g.Float64() < share }

// skewed returns a number below n, and mostly a small one.
func (g *generator) skewed(n int) int { return int(float64(n) * g.Float64() * g.Float64()) }

func (g *generator) pick(from List) Named { return from[g.skewed(len(from))] }

// some returns up to n ids, in order.
func (g *generator) some(from List, n int) []store.ID {
	ids := []store.ID{}
	for range n {
		ids = append(ids, g.pick(from).ID)
	}
	slices.SortFunc(ids, store.ID.Compare)
	return slices.Compact(ids)
}

func sometimes(g *generator, share float64, value any) any {
	if g.chance(share) {
		return value
	}
	return nil
}

// idAt returns the id that the store would have made at a time.
func idAt(t time.Time) store.ID {
	id := store.NewID()
	copy(id[:6], binary.BigEndian.AppendUint64(nil, uint64(t.UnixMilli()))[2:])
	return id
}

func (g *generator) next() {
	const span = 3 * 365 * 24 * time.Hour
	p, number := g.project, len(g.issues)+1
	created := time.Date(2023, time.January, 1, 0, 0, 0, 0, time.UTC).Add(span / time.Duration(g.size) * time.Duration(number)).Truncate(time.Second)
	updated := created.Add(time.Duration(1+g.skewed(2000)) * time.Hour)
	id, key, title, reporter := idAt(created), fmt.Sprintf("%s-%d", p.Key, number), g.sentence(7), g.pick(p.Users).ID
	status := p.Space.Statuses.Get(statuses[g.IntN(len(statuses))])
	labels := g.some(p.Space.Labels, g.IntN(4))
	if g.uniform {
		status = p.Space.Statuses.Get(UniformStatus)
		labels = slices.Compact(slices.SortedFunc(slices.Values(append(labels, p.Space.Labels.Get(UniformLabel).ID)), store.ID.Compare))
	}
	g.rank = rank.Range{}.Between(g.rank, "")

	kind, parent := []string{"Task", "Bug", "Story"}[g.skewed(3)], any(nil)
	if number%100 == BusyNumber {
		kind, g.epics = "Epic", append(g.epics, id)
	} else {
		parent = sometimes(g, 0.3, g.epics[len(g.epics)-1])
	}
	// However large the project, the active sprint holds about 300 issues.
	var sprint, assignee Named
	if g.chance(300 / float64(g.size)) {
		sprint = p.ActiveSprint()
	} else if status.Name == "Done" && g.chance(0.5) {
		sprint = p.Sprints.Get(sprintName((number - 1) * completedSprints / g.size))
	}
	if g.chance(0.8) {
		assignee = g.pick(p.Users)
	}
	description := sometimes(g, 0.85, g.prose())
	text, _ := description.(string)
	version := 1 + g.history(id, reporter, created, updated, g.edits(status, sprint, assignee, text))
	g.add("stored_issue", id, p.Space.ID, p.ID, p.Space.IssueTypes.Get(kind).ID, status.ID, created, updated, number, version, version,
		g.skewed(5), g.rank, assignee.ID, reporter, sprint.ID, parent,
		sometimes(g, 0.3, created.AddDate(0, 0, g.IntN(90))), sometimes(g, 0.5, float64(1+g.skewed(13))), labels, key, title, fold(title))
	g.add("issue_key", key, id)
	g.add("issue_text", id, p.ID, fold(title)+"X"+fold(text), description)
	g.values(id, created)
	g.discuss(id, number, created)
	g.issues = append(g.issues, id)
}

func (g *generator) discuss(id store.ID, number int, created time.Time) {
	p, comments := g.project, g.skewed(6)
	if number == BusyNumber {
		comments = 30
	}
	for n := range comments {
		at := created.Add(time.Duration(n+1) * time.Minute)
		comment, author := idAt(at), g.pick(p.Users).ID
		g.add("stored_comment", comment, id, author, at, g.prose())
		g.record(id, at, author, entry{kind: "COMMENTED", to: Named{ID: comment}})
	}
	if number > BusyNumber && (number < 8 || g.chance(0.1)) {
		target := g.issues[BusyNumber-1]
		if number >= 8 {
			target = g.issues[g.IntN(len(g.issues))]
		}
		g.add("stored_link", idAt(created), p.Space.ID, g.pick(p.Space.LinkTypes).ID, id, target)
	}
}

func (g *generator) values(id store.ID, created time.Time) {
	for _, f := range fields {
		uniform := g.uniform && f.name == UniformField
		if !uniform && !g.chance(f.share) {
			continue
		}
		def := g.project.Space.CustomFields.Get(f.name)
		var text, number, date, list, folded any
		var key string
		var choices []store.ID
		switch f.kind {
		case catalog.TextField:
			name := fmt.Sprint("Customer ", g.skewed(500))
			text, key, folded = name, fold(name), fold(name)
		case catalog.NumberField:
			points := float64(1 + g.skewed(20))
			number, key = points, field.NumberKey(points)
		case catalog.DateField:
			day := created.AddDate(0, 0, g.IntN(180))
			date, key = day, day.Format(time.DateOnly)
		case catalog.UserField:
			person := g.pick(g.project.Users)
			text, key, choices = person.ID.String(), fold(person.Name), []store.ID{person.ID}
		case catalog.SingleSelectField:
			if choices = g.some(def.Options, 1); uniform {
				choices[0] = def.Options.Get(UniformOption).ID
			}
			text = choices[0].String()
		default:
			choices = g.some(def.Options, 2)
			list = choices
		}
		for place, option := range def.Options {
			if slices.Contains(choices, option.ID) {
				key += fmt.Sprintf("%03d", place)
			}
		}
		g.add("custom_field_value", id, def.ID, g.project.ID, string(f.kind), text, number, date, list, key, folded)
		for _, choice := range choices {
			g.add("custom_field_choice", id, def.ID, choice, g.project.ID)
		}
	}
}
