package scenarios

import (
	"context"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store/fault"
)

// overtaken answers a client whose mutations have other run between their commits and the reading of their payloads.
func (p project) overtaken(other func()) *graphtest.Client {
	return graphtest.On(p.T, p.DB, func(options *api.Options) {
		options.ReferenceExecutor = true
		options.Extensions = append(options.Extensions, handler.FieldFunc(func(ctx context.Context, next graphql.Resolver) (any, error) {
			result, err := next(ctx)
			if graphql.GetFieldContext(ctx).Object == "Mutation" {
				other()
			}
			return result, err
		}))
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
