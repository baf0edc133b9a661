package scenarios

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/storetest"
)

func TestMain(m *testing.M) { storetest.Main(m) }

type vars = graphtest.Vars

var texts = graphtest.Strings

// project adds the short forms that these tests use most.
type project struct{ *graphtest.Project }

func newProject(t *testing.T) project {
	t.Parallel()
	return project{graphtest.New(t).NewProject("WEB")}
}

func (p project) sibling(key string) project   { return project{p.NewProjectIn(p.Space, key)} }
func (p project) elsewhere(key string) project { return project{p.NewProject(key)} }

func (p project) as(subject string, role access.Role) *graphtest.Client {
	return p.As(&access.Actor{Tenant: p.Actor.Tenant, Subject: subject, Name: subject, Spaces: access.Grants{p.Space: role}})
}

// add makes something in the project's space, such as add("Label", "ui"), and returns its id.
func (p project) add(kind, name string, more ...vars) string {
	p.T.Helper()
	input := vars{"spaceId": p.Space, "name": name}
	maps.Copy(input, store.First(more))
	field := string(kind[0]|0x20) + kind[1:]
	return p.Mutate("create"+kind, input, field+" { id }").Get(field + ".id").Str
}

func (p project) sprint(name string) string {
	return p.Mutate("createSprint", vars{"projectId": p.ID, "name": name}, "sprint { id }").Get("sprint.id").Str
}

// field makes and enables a custom field, and returns its id and those of its options.
func (p project) field(name, fieldType string, options ...string) (string, map[string]string) {
	made := p.Mutate("createCustomField", vars{
		"spaceId": p.Space, "name": name, "type": fieldType, "options": store.Map(options, func(o string) vars { return vars{"name": o} }),
	}, "customField { id options { id name } }").Get("customField")
	p.do("setCustomFieldEnabled", vars{"projectId": p.ID, "fieldId": made.Get("id").Str, "enabled": true})
	return made.Get("id").Str, graphtest.ByName(made.Get("options"))
}

func (p project) do(mutation string, input vars) {
	p.T.Helper()
	p.Mutate(mutation, input, "__typename")
}

func (p project) patch(key string, patch vars) {
	p.T.Helper()
	p.do("updateIssue", vars{"id": key, "patch": patch})
}

func (p project) typed(title, issueType string, parent any) string {
	p.T.Helper()
	return p.NewIssue(title, vars{"typeId": p.Types[issueType], "parentId": parent})
}

// fill makes n issues and returns their keys.
func (p project) fill(n int, more func(int) vars) (keys []string) {
	inputs := make([]vars, n)
	for i := range inputs {
		if inputs[i] = (vars{"projectId": p.ID, "title": fmt.Sprint("Issue ", i)}); more != nil {
			maps.Copy(inputs[i], more(i))
		}
	}
	for chunk := range slices.Chunk(inputs, store.MaxBatch) {
		keys = append(keys, texts(p.Mutate("createIssues", vars{"issues": chunk}, "issues { key }").Get("issues.#.key"))...)
	}
	return keys
}

func (p project) issue(key, selection string) gjson.Result {
	p.T.Helper()
	return p.Do("query($id: ID!) { issue(id: $id, includeDeleted: true) { "+selection+" } }", vars{"id": key}).Get("issue")
}

const listQuery = `query($id: ID!, $filter: IssueFilter, $orderBy: IssueOrder, $first: Int, $after: String, $last: Int, $before: String) {
	project(id: $id) { issues(filter: $filter, orderBy: $orderBy, first: $first, after: $after, last: $last, before: $before) {
		totalCount nodes { key title rank } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } } } }`

func (p project) page(args vars) gjson.Result {
	p.T.Helper()
	all := vars{"id": p.ID}
	maps.Copy(all, args)
	return p.Do(listQuery, all).Get("project.issues")
}

// walk pages forward through a list, and returns one field of each issue.
func (p project) walk(field string, size int, args vars) []string {
	p.T.Helper()
	all, args := []string{}, with(args, "first", size)
	for {
		page := p.page(args)
		if all = append(all, texts(page.Get("nodes.#."+field))...); !page.Get("pageInfo.hasNextPage").Bool() {
			require.Len(p.T, all, int(page.Get("totalCount").Int()))
			return all
		}
		args["after"] = page.Get("pageInfo.endCursor").Str
	}
}

func (p project) walkBack(field string, size int, args vars) (all []string) {
	for args = with(args, "last", size); ; {
		page := p.page(args)
		if all = append(texts(page.Get("nodes.#."+field)), all...); !page.Get("pageInfo.hasPreviousPage").Bool() {
			return all
		}
		args["before"] = page.Get("pageInfo.startCursor").Str
	}
}

func (p project) titles(filter vars) []string {
	p.T.Helper()
	return p.walk("title", 250, vars{"filter": filter})
}

func (p project) history(key string) []string {
	return store.Map(p.issue(key, "activity(first: 250) { nodes { kind fieldName from { text } to { text } } }").Get("activity.nodes").Array(),
		func(a gjson.Result) string {
			return fmt.Sprintf("%s %s: %s > %s", a.Get("kind"), a.Get("fieldName"), a.Get("from.text"), a.Get("to.text"))
		})
}

func (p project) sql(text string, args ...any) error {
	_, err := store.Write(p.T.Context(), p.DB, p.Actor, func(tx *store.Tx) (any, error) {
		return nil, tx.Exec(p.T.Context(), store.SQL(text, args...))
	})
	return err
}

func with(base vars, key string, value any) vars {
	all := vars{}
	maps.Copy(all, base)
	all[key] = value
	return all
}

func in(ids ...string) vars { return vars{"in": append([]string{}, ids...)} }

func inParallel(n int, fn func(int)) {
	var group sync.WaitGroup
	for i := range n {
		group.Go(func() { fn(i) })
	}
	group.Wait()
}
