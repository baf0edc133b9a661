package connectortest

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/connector/native"
	"github.com/docket/docket/connector/tracker"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
)

var docketProjects atomic.Int32

// docketPerson works in one of this server's own projects.
type docketPerson struct {
	db      *store.DB
	actor   *access.Actor
	project string
}

// Docket makes a new project in a tenant's one space.
func Docket(t testing.TB, db *store.DB, tenant string) Site {
	t.Helper()
	p := docketPerson{db, access.System(tenant), fmt.Sprint("OPS", docketProjects.Add(1))}
	do(t, p, project.Create, project.CreateInput{SpaceID: store.ID{}.Derive(tenant).String(), Key: p.project, Name: "Operations"})
	return Site{
		Person: p, Driver: native.New(db, "https://portal.example/issues/{key}"),
		Account: tracker.Account{Tenant: tenant}, Project: p.project, Absent: "ABSENT",
	}
}

func do[In, Out any](t testing.TB, p docketPerson, operation func(context.Context, *store.Tx, In) (Out, error), in In) Out {
	t.Helper()
	out, err := store.Write(t.Context(), p.db, p.actor, func(tx *store.Tx) (Out, error) { return operation(t.Context(), tx, in) })
	require.NoError(t, err)
	return out
}

func (p docketPerson) Create(t testing.TB, title string) string {
	t.Helper()
	return do(t, p, issue.Create, issue.CreateInput{ProjectID: p.project, Title: title}).ID.String()
}

func (p docketPerson) Retitle(t testing.TB, id, title string) {
	t.Helper()
	do(t, p, issue.Update, issue.UpdateInput{ID: id, Patch: &issue.Patch{Title: graphql.OmittableOf(&title)}})
}

func (p docketPerson) Comment(t testing.TB, id, body string) {
	t.Helper()
	do(t, p, comment.Create, comment.CreateInput{IssueID: id, Body: body})
}

func (p docketPerson) Delete(t testing.TB, id string) {
	t.Helper()
	do(t, p, issue.Delete, store.ByRef{ID: id})
}
