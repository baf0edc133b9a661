package scenarios

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

// overtaken returns a client whose mutations have other run between their commits and the reading of their payloads.
func (p project) overtaken(other func()) *graphtest.Client {
	return graphtest.On(p.T, p.DB, func(options *api.Options) {
		options.AroundResolvers = func(ctx context.Context, next graphql.Resolver) (any, error) {
			result, err := next(ctx)
			if graphql.GetFieldContext(ctx).Object == "Mutation" {
				other()
			}
			return result, err
		}
	})
}

func TestAPayloadSaysThatTheChangeStaysWhenItsSubjectHasJustGone(t *testing.T) {
	p := newProject(t)
	first, second, third := p.NewIssue("First"), p.NewIssue("Second"), p.NewIssue("Third")

	for _, c := range []struct {
		mutation, selection string
		input               vars
		deletion            string
		deleted             vars
	}{
		{"createComment", "comment { issue { key } }", vars{"issueId": third, "body": "Hello"}, "deleteIssue", vars{"id": third}},
		{
			"linkIssues", "link { issue { key } }", vars{"typeId": p.LinkTypes["blocks"], "sourceId": first, "targetId": second},
			"deleteIssue", vars{"id": second},
		},
		{
			"createIssue", "issue { reporter { name } type { name } }", vars{"projectId": p.ID, "title": "Fourth", "typeId": p.Types["Bug"]},
			"deleteIssueType", vars{"id": p.Types["Bug"], "replacementId": p.Types["Task"]},
		},
	} {
		racing := p.overtaken(func() {
			p.do(c.deletion, c.deleted)
			p.Do(`{ project(id: "WEB") { space { issueTypes { name } } } }`) // The server's cache moves on too.
		})
		refusal := racing.Fails(fault.NotFound, graphtest.Mutation(c.mutation, c.selection), vars{"input": c.input})
		assert.Contains(t, refusal.Get("message").Str, "The change is saved")
	}
	assert.Equal(t, []string{"First", "Fourth"}, p.titles(nil))
}

// eachField returns a selection for each field of a type that needs no argument.
func eachField(typeName string) (selections []string) {
	schema := api.Schema()
	for _, field := range schema.Types[typeName].Fields {
		switch of := schema.Types[field.Type.Name()]; {
		case slices.ContainsFunc(field.Arguments, func(a *ast.ArgumentDefinition) bool { return a.Type.NonNull && a.DefaultValue == nil }):
		case of.IsLeafType():
			selections = append(selections, field.Name)
		case of.Fields.ForName("totalCount") != nil:
			selections = append(selections, field.Name+" { totalCount nodes { __typename } }")
		default:
			selections = append(selections, field.Name+" { __typename }")
		}
	}
	return selections
}

func TestNoFieldOfAPayloadBreaksWhenItsProjectHasJustGone(t *testing.T) {
	p := newProject(t)
	points := p.Mutate("createCustomField", vars{"spaceId": p.Space, "name": "Points", "type": "NUMBER"}, "customField { id }").Get("customField.id").Str
	for _, c := range []struct {
		mutation, subject, typeName string
		input                       func(project string) vars
	}{
		{"createIssue", "issue", "Issue", func(project string) vars {
			return vars{"projectId": project, "title": "Last", "customFields": []vars{{"fieldId": points, "number": 3}}}
		}},
		{"createSprint", "sprint", "Sprint", func(project string) vars { return vars{"projectId": project, "name": "Last"} }},
		{"updateProject", "project", "Project", func(project string) vars { return vars{"id": project, "name": "Last"} }},
	} {
		id := p.Mutate("createProject", vars{"spaceId": p.Space, "key": "GONE", "name": "Gone"}, "project { id }").Get("project.id").Str
		p.do("setCustomFieldEnabled", vars{"projectId": id, "fieldId": points, "enabled": true})
		racing := p.overtaken(func() {
			if c.typeName == "Issue" { // deleteProject refuses a project that has held an issue, so all trace of it goes first.
				p.do("deleteIssue", vars{"id": "GONE-1"})
				p.do("purgeIssue", vars{"id": "GONE-1"})
				_, err := store.Write(t.Context(), p.DB, p.Actor, func(tx *store.Tx) (any, error) {
					return nil, tx.Exec(t.Context(), store.SQL("UPDATE project_head SET last_number = 0 WHERE project_id = ?", store.ParseID(id)))
				})
				require.NoError(t, err)
			}
			p.do("deleteProject", vars{"id": id})
			p.Do(`{ project(id: "WEB") { key } }`)
		})

		selection := c.subject + " { " + strings.Join(eachField(c.typeName), " ") + " }"
		failures := racing.Send(graphtest.Mutation(c.mutation, selection), vars{"input": c.input(id)}).Get("errors")
		for _, failure := range failures.Array() {
			assert.Contains(t, failure.Get("message").Str, "The change is saved", failure.Raw)
		}
		if c.typeName == "Issue" {
			assert.Subset(t, graphtest.Strings(failures.Get("#.path.2")), []string{"project", "reachableStatuses", "customFields"})
		}
	}
}
