package scenarios

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/user"
)

func TestATokenWithNoGrantSeesOnlyItsOwnUser(t *testing.T) {
	p := newProject(t)
	admin := p.Do(`{ viewer { id } }`).Get("viewer.id").Str
	const query = `query($admin: ID!, $own: ID!) {
		users { nodes { subject } } found: users(search: "admin") { nodes { subject } }
		admin: node(id: $admin) { ... on User { subject } } own: node(id: $own) { ... on User { subject } } }`
	for _, c := range []struct {
		actor access.Actor
		want  string
	}{
		{access.Actor{}, `[["guest"], [], "guest"]`},
		{access.Actor{Spaces: access.Grants{p.Space: access.Viewer}}, `[["guest", "admin"], ["admin"], "guest", "admin"]`},
		{access.Actor{Workspaces: access.Grants{"ops": access.Viewer}}, `[["guest", "admin"], ["admin"], "guest", "admin"]`},
	} {
		c.actor.Tenant, c.actor.Subject = "acme", "guest"
		got := p.As(&c.actor).Do(query, vars{"admin": admin, "own": store.UserID("acme", "guest")})
		assert.JSONEq(t, c.want, got.Get("[users.nodes.#.subject,found.nodes.#.subject,own.subject,admin.subject]").Raw)

		bySubject, err := store.Read(t.Context(), p.DB, &c.actor, func(tx *store.Tx) (*user.User, error) { return user.Lookup(t.Context(), tx, "admin") })
		require.NoError(t, err)
		assert.Equal(t, got.Get("admin.subject").Str, store.Deref(bySubject).Subject)
	}
}

func TestARenameDuringEditsLeavesValuesInOrder(t *testing.T) {
	p := newProject(t)
	owner, _ := p.field("Owner", "USER")
	other := p.sibling("OPS")
	other.do("setCustomFieldEnabled", vars{"projectId": other.ID, "fieldId": owner, "enabled": true})
	projects := []project{p, other}
	keys := [][]string{p.fill(20, nil), other.fill(20, nil)}
	name := func(round int) string { return fmt.Sprint([]string{"Ada ", "Zoe "}[round/2%2], round) }
	p.do("upsertUser", vars{"subject": "renamed", "name": "Ada"})
	p.do("upsertUser", vars{"subject": "steady", "name": "Max"})
	ownedBy := func(subject string) vars {
		return vars{"setCustomFields": []vars{{"fieldId": owner, "userId": subject}}}
	}
	steady := p.NewIssue("Steady")
	p.patch(steady, ownedBy("steady"))

	for round := range 24 {
		failures := make([]string, 3)
		inParallel(3, func(n int) {
			mutation, input := "upsertUser", vars{"subject": "renamed", "name": name(round)}
			if n < len(projects) {
				// In each round one project gains values that name the person, and the other loses them.
				mutation, input = "updateIssues", vars{"ids": keys[n], "patch": ownedBy([]string{"renamed", "steady"}[(round+n)%2])}
			}
			failures[n] = p.Send(graphtest.Mutation(mutation, "__typename"), vars{"input": input}).Get("errors").Raw
		})
		require.Equal(t, make([]string, 3), failures)
		require.Empty(t, valuesAs(t, p.DB, p.Actor, "SELECT name FROM custom_field_value JOIN person ON id::text = value_text WHERE sort_key <> name_key"))
		if round%2 == 0 {
			order := p.walk("key", 50, vars{"orderBy": vars{"field": "CUSTOM_FIELD", "customFieldId": owner}})
			assert.Equal(t, name(round) > "Max", order[0] == steady)
		}
	}
}
