package importer

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/sprint"
	"github.com/docket/docket/store/user"
)

// found holds what the file's names stand for.
type found struct {
	statuses  named[*catalog.Status]
	types     named[store.ID]
	labels    named[store.ID]
	linkTypes named[*catalog.LinkType]
	sprints   map[sprintKey]store.ID
	fields    named[target]
	// people is by the file's subject.
	people map[string]store.ID
}

// prepare finds or creates all that the queued rows refer to.
func (j *job) prepare(ctx context.Context, tx *store.Tx) error {
	var steps []func(context.Context, *store.Tx) error
	if len(j.queue) > 0 {
		steps = append(steps, j.lockSpace, j.prepareStatuses, j.prepareProject, j.reserveNumbers,
			j.prepareTypes, j.prepareLabels, j.prepareLinkTypes, j.prepareFields, j.prepareSprints, j.preparePeople)
	}
	for _, step := range steps {
		if err := step(ctx, tx); err != nil {
			return err
		}
	}
	if j.DryRun {
		var err error
		j.hierarchy, err = j.readHierarchy(ctx, tx)
		return cmp.Or(err, tx.Flush(ctx), errDryRun)
	}
	return nil
}

// lockSpace adds a new space's defaults at once, so that the file's names find them.
func (j *job) lockSpace(ctx context.Context, tx *store.Tx) error {
	projects, err := tx.LockSpace(ctx, j.Space, access.Admin)
	if err != nil || len(projects) > 0 {
		return err
	}
	return catalog.AddDefaults(ctx, tx, j.Space)
}

func (j *job) prepareTypes(ctx context.Context, tx *store.Tx) error {
	types, err := catalog.IssueTypes.Of(ctx, tx, j.Space)
	if err != nil {
		return err
	}
	for _, name := range j.needs.types.names {
		t := catalog.ByName(types, name)
		if t == nil {
			if t, err = catalog.CreateIssueType(ctx, tx, catalog.CreateIssueTypeInput{SpaceID: j.Space.String(), Name: name}); err != nil {
				return err
			}
			j.report.created("types", name)
		}
		*j.found.types.at(name) = t.ID
	}
	return nil
}

func (j *job) prepareLabels(ctx context.Context, tx *store.Tx) error {
	present, added, err := catalog.AddLabels(ctx, tx, j.Space.String(), j.needs.labels.names)
	for _, label := range slices.Concat(present, added) {
		*j.found.labels.at(label.Name) = label.ID
	}
	for _, label := range added {
		j.report.created("labels", label.Name)
	}
	return err
}

// linkWordings are the outward and inward wordings of the link types that Jira and Linear come with.
var linkWordings = map[string][2]string{
	"blocks":           {"blocks", "is blocked by"},
	"relates":          {"relates to", "relates to"},
	"relates to":       {"relates to", "relates to"},
	"duplicate":        {"duplicates", "is duplicated by"},
	"duplicates":       {"duplicates", "is duplicated by"},
	"cloners":          {"clones", "is cloned by"},
	"problem/incident": {"causes", "is caused by"},
}

func (j *job) prepareLinkTypes(ctx context.Context, tx *store.Tx) error {
	for _, name := range j.needs.linkTypes.names {
		types, err := catalog.LinkTypes.Of(ctx, tx, j.Space)
		if err != nil {
			return err
		}
		given, usual := j.file.LinkType(name), linkWordings[store.Fold(name)]
		t := catalog.ByName(types, name)
		if t == nil && given.Outward == "" {
			t = catalog.ByName(types, usual[0]) // Jira's Duplicate is the space's duplicates.
		}
		if t == nil {
			if t, err = catalog.CreateLinkType(ctx, tx, catalog.CreateLinkTypeInput{
				SpaceID: j.Space.String(), Name: name,
				Outward: cmp.Or(given.Outward, usual[0], name), Inward: cmp.Or(given.Inward, usual[1], suffixed(name, " (inward)")),
				Blocking: strings.EqualFold(cmp.Or(given.Outward, usual[0], name), "blocks"),
			}); err != nil {
				return fmt.Errorf("the link type %q: %w", name, err)
			}
			j.report.created("link types", name)
		}
		*j.found.linkTypes.at(name) = t
	}
	return nil
}

// suffixed shortens the name where it would otherwise grow too long.
func suffixed(name, suffix string) string {
	runes := []rune(name)
	return string(runes[:min(len(runes), store.MaxName-len(suffix))]) + suffix
}

func (j *job) prepareSprints(ctx context.Context, tx *store.Tx) error {
	present, err := sprint.Sprints.Of(ctx, tx, j.projectID)
	if err != nil {
		return err
	}
	active := slices.ContainsFunc(present, func(s *sprint.Sprint) bool { return s.State == sprint.Active })
	j.found.sprints = map[sprintKey]store.ID{}
	// The shorter name first puts Sprint 9 before Sprint 10.
	for _, need := range slices.SortedFunc(maps.Values(j.needs.sprints), func(a, b *sprintNeed) int {
		return cmp.Or(strings.Compare(a.Start, b.Start), len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name), strings.Compare(a.State, b.State))
	}) {
		if s := need.among(present); s != nil {
			j.found.sprints[keyOfSprint(need.Sprint)] = s.ID
			continue
		}
		s, err := sprint.Create(ctx, tx, sprint.CreateInput{
			ProjectID: j.projectID.String(), Name: need.Name, Goal: orNil(need.Goal),
			StartDate: orNil(store.Date(need.Start)), EndDate: orNil(store.Date(need.End)),
		})
		if err != nil {
			return err
		}
		if state := j.stateOf(need, string(store.DateOf(tx.Now().UTC()))); state != sprint.Active || !active {
			s.State, active = state, active || state == sprint.Active
			sprint.Save(tx, s)
		}
		j.found.sprints[keyOfSprint(need.Sprint)] = s.ID
		j.report.created("sprints", s.Name)
	}
	return nil
}

// among returns the project's sprint that is this one, or nil. Of several that could be, one that agrees in more comes first.
func (need *sprintNeed) among(present []*sprint.Sprint) *sprint.Sprint {
	alike := store.Filter(present, need.is)
	sameStart := store.Filter(alike, func(s *sprint.Sprint) bool { return string(store.Deref(s.StartDate)) == need.Start })
	sameState := store.Filter(sameStart, func(s *sprint.Sprint) bool { return string(s.State) == need.State })
	return store.First(slices.Concat(sameState, sameStart, alike))
}

// is reports whether a sprint of the project could be this one: it has the name, and no dates that lie apart from this one's.
// Equal dates would ask too much, since either side may have moved them.
func (need *sprintNeed) is(s *sprint.Sprint) bool {
	start, end := string(store.Deref(s.StartDate)), string(store.Deref(s.EndDate))
	apart := end != "" && end <= need.Start || need.End != "" && need.End <= start
	return store.Fold(s.Name) == store.Fold(need.Name) && (start == need.Start || !apart)
}

// stateOf goes by the sprint's dates or, since Jira exports none, by whether any of its issues is still open.
func (j *job) stateOf(s *sprintNeed, today string) sprint.State {
	open := slices.ContainsFunc(s.statuses.names, func(name string) bool {
		return name == "" || !j.found.statuses.get(name).Category.Finished()
	})
	switch {
	case s.State != "":
		return sprint.State(s.State)
	case s.End == "" && !open, s.End != "" && s.End < today:
		return sprint.Completed
	case s.Start != "" && s.Start <= today:
		return sprint.Active
	default:
		return sprint.Planned
	}
}

// preparePeople never changes a person whom the tenant has, and knows one by subject or else by a unique email address.
func (j *job) preparePeople(ctx context.Context, tx *store.Tx) error {
	users, err := store.All[user.User](ctx, tx, store.Select[user.User]())
	if err != nil {
		return err
	}
	bySubject, byEmail := map[string]*user.User{}, map[string][]*user.User{}
	for _, u := range users {
		email := store.Fold(store.Deref(u.Email))
		bySubject[u.Subject], byEmail[email] = u, append(byEmail[email], u)
	}
	var subjects named[string]
	for name, subject := range j.Users {
		*subjects.at(name) = subject
	}
	var met named[bool]
	j.found.people = map[string]store.ID{}
	for _, key := range slices.Sorted(maps.Keys(j.needs.people)) {
		p := j.needs.people[key]
		*met.at(p.Subject), *met.at(p.Name) = true, true
		given := cmp.Or(j.Users[p.Subject], j.Users[p.Name], subjects.get(p.Subject), subjects.get(p.Name))
		subject := cmp.Or(given, p.Subject)
		u := bySubject[subject]
		if same := byEmail[store.Fold(p.Email)]; u == nil && given == "" && p.Email != "" && len(same) == 1 {
			u = same[0]
		}
		if u == nil {
			if u, err = user.Upsert(ctx, tx, user.UpsertInput{Subject: subject, Name: p.Name, Email: graphql.OmittableOf(orNil(p.Email))}); err != nil {
				return err
			}
			bySubject[subject] = u
			j.report.created("people", u.Name)
		}
		j.found.people[key] = u.ID
	}
	j.report.UnusedUsers = slices.DeleteFunc(slices.Sorted(maps.Keys(j.Users)), met.get)
	return nil
}

func orNil[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}
