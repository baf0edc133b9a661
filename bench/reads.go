package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/bench/seed"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// Docket and PostGraphile get the same fragment.
const card = ` fragment card on Issue { id key title priority rank dueDate estimate version status { id name category color }
	type { id name } assignee { id name avatarUrl } labels { id name color } customFields { field { id name } display } }`

// read is a query in Docket's words and in PostGraphile's. Names such as @board stand for ids; see requests.
// With no words for the peer, it is timed alone.
type read struct{ name, docket, peer string }

// board is five columns of 50 cards. The peer has a pair of SQL functions for each filter.
func board(name, filter, function, arguments, more, peerMore string) read {
	return read{name,
		fmt.Sprintf(`{ board(id: @board) { name columns { id name issues(first: 50 %s) { totalCount nodes { ...card %s } } } } }`, filter, more),
		fmt.Sprintf(`{ board(id: @board) { name columns { id name %[1]sCount%[2]s %[1]sCards%[2]s { ...card %[3]s } } } }`, function, arguments, peerMore)}
}

var (
	wholeBoard = board("board", "", "all", "", "", "")
	oneIssue   = read{"issue", `query ($key: ID!) { issue(id: $key) { ...card } }`, `query ($key: String!) { issueByKey(wanted: $key) { ...card } }`}
)

// page is the first or the last 50 issues of the project in an order.
func page(name, order, end string) read {
	return read{"sort-" + name + "-" + end,
		fmt.Sprintf(`{ project(id: @project) { issues(orderBy: {field: %s}, %s: 50) { nodes { ...card } } } }`, order, end),
		fmt.Sprintf(`{ %s%s(project: @project, field: @points) { ...card } }`, name, strings.ToUpper(end[:1])+end[1:])}
}

func groups(name, by, peer string) read {
	return read{"groups-" + name, `{ project(id: @project) { issues { groups(by: ` + by + `) { name count } } } }`, peer}
}

func reads() (all []scenario) {
	const (
		comment = "id body createdAt author { id name }"
		entry   = "id kind createdAt actor { id name }"
		related = "id key title status { id name }"
		recent  = "orderBy: {field: UPDATED_AT, direction: DESC}, first: 50) { nodes { ...card } } }"
	)
	filtered := func(name, filter, arguments string) read {
		return board("board-"+name, "filter: {"+filter+"}", name, "("+arguments+")", "", "")
	}
	withText := func(name string) read {
		q := filtered(name, "text: @"+name, "")
		q.peer = `{ board(id: @board) { name lanes(wanted: @` + name + `) { id name total cards { ...card } } } }`
		return q
	}
	search := func(name string) read {
		return read{"search-" + name, `{ searchIssues(query: @` + name + `, first: 20) { nodes { ...card } } }`, `{ search(wanted: @` + name + `) { ...card } }`}
	}
	feed := func(name, filter, peer string) read {
		const entries = entry + " issue { id key title }"
		return read{"feed" + name, "{ activity(filter: {" + filter + "}) { nodes { " + entries + " } } }", "{ " + peer + " { " + entries + " } }"}
	}
	queries := []read{
		wholeBoard, oneIssue,
		{"detail",
			`{ issue(id: @busy) { ...card description reporter { id name } comments { totalCount nodes { ` + comment + ` } }
				activity { nodes { ` + entry + ` } } links { direction issue { ` + related + ` } } children { totalCount nodes { ` + related + ` } } } }`,
			`{ issueByKey(wanted: @busy) { ...card description reporter { id name } commentCount comments { ` + comment + ` }
				history { ` + entry + ` } links { direction issue { ` + related + ` } } childCount children { ` + related + ` } } }`},
		filtered("assignee", "assignee: {in: [@assignee]}", "wanted: @assignee"),
		filtered("label", "label: {in: [@label]}", "wanted: @label"),
		filtered("sprint", "sprint: {in: [@sprint]}", "wanted: @sprint"),
		filtered("option", "customField: {fieldId: @severity, option: {in: [@critical]}}", "field: @severity, wanted: @critical"),
		withText("rare"), withText("common"),
		board("board-nested", "", "all", "", "comments { totalCount } children { totalCount } parent { id key title }", "commentCount childCount parent { id key title }"),
		{"projects-recent", "{ issues(" + recent, "{ recentlyUpdated { ...card } }"},
		{"projects-assignee", "{ issues(filter: {assignee: {in: [@assignee]}}, " + recent, "{ recentlyUpdatedOf(wanted: @assignee) { ...card } }"},
		groups("status", "STATUS", "{ perStatus(project: @project) { name count } }"),
		groups("assignee", "ASSIGNEE", "{ perAssignee(project: @project) { name count } }"),
		groups("label", "LABEL", "{ perLabel(project: @project) { name count } }"),
		groups("option", "CUSTOM_FIELD, customFieldId: @severity", "{ perOption(project: @project, field: @severity) { name count } }"),
		feed("", "", "feed"), feed("-actor", "actor: {in: [@assignee]}", "feedOf(wanted: @assignee)"),
		feed("-comments", "kind: [COMMENTED]", `feedOfKind(wanted: "COMMENTED")`),
		feed("-sprint", "issue: {sprint: {in: [@sprint]}}", "feedOfSprint(wanted: @sprint)"),
		search("common"), search("rare"),
	}
	for _, order := range [][2]string{{"rank", "RANK"}, {"number", "NUMBER"}, {"title", "TITLE"}, {"priority", "PRIORITY"},
		{"due", "DUE_DATE"}, {"created", "CREATED_AT"}, {"updated", "UPDATED_AT"}, {"field", "CUSTOM_FIELD, customFieldId: @points"}} {
		queries = append(queries, page(order[0], order[1], "first"), page(order[0], order[1], "last"))
	}
	for _, q := range append(queries, planningReads()...) {
		all = append(all, scenario{"read/" + q.name, q.run})
	}
	return all
}

// requests returns a source of requests for a query. One that takes a key asks for issues all over the project.
func requests(query string, p *seed.Project, size int) func([]byte) load.Request {
	fields := p.Space.CustomFields
	var pairs []string
	for name, value := range map[string]any{
		"@board": p.Boards[0].ID, "@project": p.ID, "@assignee": p.Users[0].ID, "@label": p.Space.Labels[10].ID, "@sprint": p.ActiveSprint().ID,
		"@severity": fields.Get("Severity").ID, "@critical": fields.Get("Severity").Options.Get("Critical").ID, "@points": fields.Get("Points").ID,
		"@common": seed.CommonWord, "@rare": seed.RareWord, "@busy": fmt.Sprint(p.Key, "-", seed.BusyNumber),
	} {
		pairs = append(pairs, name, fmt.Sprintf(`"%s"`, value))
	}
	if query = strings.NewReplacer(pairs...).Replace(query); strings.Contains(query, "...card") {
		query += card
	}
	if !strings.Contains(query, "$key") {
		return always(load.GraphQL(query, nil))
	}
	before, after, _ := strings.Cut(string(load.GraphQL(query, load.Variables{"key": "#"}).Body), "#")
	return func(buffer []byte) load.Request {
		return load.Request{Body: fmt.Appendf(buffer, "%s%s-%d%s", before, p.Key, 1+rand.IntN(size), after)}
	}
}

var twiceThePeer = report.Target{Metric: report.Rate, Against: postGraphile, Goal: 2}

// reading returns the source of a query's requests.
func (r *rig) reading(query string) source {
	return func(ctx context.Context, s *site, of project) (func([]byte) load.Request, error) {
		p, err := r.project(ctx, s, of)
		if err != nil {
			return nil, err
		}
		return requests(query, p, of.size), nil
	}
}

// besidePeer returns each Docket and, where it is wanted, PostGraphile, once that has returned the same data.
// source returns the requests for a query, which with fixed set must not vary.
func (r *rig) besidePeer(ctx context.Context, tenant string, role access.Role, q read,
	source func(query string, fixed bool) func([]byte) load.Request,
) ([]contender, error) {
	own := store.Map(r.sites, func(s *site) contender { return r.callerAs(s.name, tenant, role, source(q.docket, false), s.docket) })
	if !r.wants(postGraphile) || q.peer == "" {
		return own, nil
	}
	if err := r.startPostGraphile(ctx); err != nil {
		return nil, err
	}
	peer := r.callerAs(postGraphile, tenant, role, source(q.peer, false), r.peer...)
	peer.warmUp = 4 * r.Round // Node compiles each query's path as it gets hot.
	return append(own, peer), sameData(ctx, own[0].Endpoints[0], source(q.docket, true)(nil), peer.Endpoints[0], source(q.peer, true)(nil))
}

func (q read) run(ctx context.Context, r *rig) ([]report.Result, error) {
	p, err := r.project(ctx, r.home(), big)
	if err != nil {
		return nil, err
	}
	contenders, err := r.besidePeer(ctx, mainTenant, access.Member, q, func(query string, fixed bool) func([]byte) load.Request {
		if fixed {
			return requests(query, p, 1)
		}
		return requests(query, p, big.size)
	})
	if err != nil {
		return nil, err
	}
	own, length, targets := contenders[0], 1, []report.Target{twiceThePeer}
	if q.peer == "" {
		// The earlier commit may lack these fields.
		contenders, targets = contenders[:1], nil
	}
	if q == wholeBoard || q == oneIssue {
		length = headline
	}
	if q == wholeBoard {
		targets = []report.Target{
			{Metric: report.Rate, Against: postGraphile, Goal: 4}, {Metric: report.Memory, Against: postGraphile, Goal: 0.2},
			{Metric: report.Rate, Against: gqlgen, Goal: 3}, {Metric: report.Memory, Goal: 150},
		}
		if r.wants(gqlgen) {
			defer r.closeTo(len(r.closers))
			reference, err := r.serve(ctx, today, "reference", r.home().database, "--reference-executor")
			if err != nil {
				return nil, err
			}
			contenders = append(contenders, r.caller(gqlgen, mainTenant, own.Next, reference.docket))
		}
	}
	if length == headline && r.wants(pgbench) {
		contenders, targets = append(contenders, r.readFloor(own)), append(targets, report.Target{Metric: report.Rate, Against: pgbench})
	}
	return r.compare(ctx, length, contenders, targets...)
}
