package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/docket/docket/graph/limit"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/budget"
	"github.com/docket/docket/store/change"
	"github.com/docket/docket/store/fault"
)

const (
	// A page has as many changes as pageCost pays for, up to pageSize.
	pageSize = 100
	pageCost = 50_000
	// ownVariable begins the names of the query's own variables. No document can spell it.
	ownVariable = "page "
)

// pageQuery is a subscription turned into the query that a polling client would send:
//
//	{ project(id:) { changes(first:, after:) { nodes { ...its selection } edges { cursor } pageInfo { hasNextPage } } } }
//
// So a page takes as many statements as one change does, and the two ways of following cannot disagree.
type pageQuery struct {
	subscription *graphql.OperationContext
	operation    *ast.OperationDefinition
	project      store.ID
	alias        string
	// size is how many changes the next page may have. It shrinks where they are large.
	size, maxSize int
}

func newPageQuery(schema *ast.Schema, project store.ID, op *graphql.OperationContext, root graphql.CollectedField) *pageQuery {
	field := func(owner, name string, selections ...ast.Selection) *ast.Field {
		object := schema.Types[owner]
		f := &ast.Field{
			Alias: name, Name: name, SelectionSet: selections,
			Definition: object.Fields.ForName(name), ObjectDefinition: object, Position: root.Position,
		}
		for _, argument := range f.Definition.Arguments {
			value := &ast.Value{Kind: ast.Variable, Raw: ownVariable + argument.Name, ExpectedType: argument.Type}
			f.Arguments = append(f.Arguments, &ast.Argument{Name: argument.Name, Value: value})
		}
		return f
	}
	cost, _ := limit.Cost(op.Operation, op.Variables) // The operation has passed the limits.
	size := min(max(pageCost/max(cost, 1), 1), pageSize)
	return &pageQuery{
		subscription: op, project: project, alias: root.Alias, size: size, maxSize: size,
		operation: &ast.OperationDefinition{
			Operation: ast.Query, VariableDefinitions: op.Operation.VariableDefinitions,
			SelectionSet: ast.SelectionSet{field("Query", "project", field("Project", "changes",
				field("ChangeConnection", "nodes", root.Selections...),
				field("ChangeConnection", "edges", field("ChangeEdge", "cursor")),
				field("ChangeConnection", "pageInfo", field("PageInfo", "hasNextPage"))))},
		},
	}
}

// run returns the page after a cursor, and whether more changes follow it. A view has one run at a time.
func (q *pageQuery) run(ctx context.Context, execute graphql.OperationHandler, after change.Cursor) (p *page, more bool, err error) {
	memory := budget.From(ctx).Budget()
	for {
		p, more, err = q.read(ctx, execute, after, memory)
		// Changes that are too large for one page together may fit one by one.
		if q.size > 1 && (fault.CodeOf(err) == fault.LimitExceeded || errors.Is(err, budget.ErrShort)) {
			q.size = max(q.size/4, 1)
			continue
		}
		if err == nil && p.bytes < memory.Small()/32 {
			q.size = min(4*q.size, q.maxSize)
		}
		return p, more, err
	}
}

// read reads a page of the present size into an account of its own. A page of several changes must be as small as
// an ordinary request, which bounds the backlog of a subscriber that has stopped reading.
func (q *pageQuery) read(ctx context.Context, execute graphql.OperationHandler, after change.Cursor, memory *budget.Budget) (p *page, more bool, err error) {
	ctx, account := memory.Open(ctx)
	defer func() {
		if p == nil {
			account.Close()
		}
	}()
	// A live read never queues for memory, since it holds a slot that other views need. It is tried again later.
	if q.size > 1 {
		account.Limit(memory.Small())
	} else {
		account.Limit(math.MaxInt)
	}
	answer := q.send(ctx, execute, after, q.size)
	if answer != nil {
		if err := account.Take(2 * len(answer.Data)); err != nil { // split copies it twice.
			return nil, false, err
		}
	}
	if p, more, err = q.split(answer, after); p != nil {
		p.account = account
		account.Settle(p.bytes)
	}
	return p, more, err
}

func (q *pageQuery) send(ctx context.Context, execute graphql.OperationHandler, after change.Cursor, size int) *graphql.Response {
	variables := map[string]any{ownVariable + "id": q.project.String(), ownVariable + "first": size, ownVariable + "after": after.String()}
	maps.Copy(variables, q.subscription.Variables)
	ctx = graphql.WithOperationContext(ctx, &graphql.OperationContext{
		Doc: q.subscription.Doc, Operation: q.operation, Variables: variables, RecoverFunc: q.subscription.RecoverFunc,
		ResolverMiddleware: q.subscription.ResolverMiddleware, RootResolverMiddleware: q.subscription.RootResolverMiddleware,
	})
	return execute(ctx)(ctx)
}

// split makes a response of each node, with the errors that lie beneath it.
func (q *pageQuery) split(answer *graphql.Response, after change.Cursor) (p *page, more bool, err error) {
	if answer == nil {
		return nil, false, fault.New(fault.Unavailable, "The read took too long.")
	}
	const nodeDepth = 4 // project, changes, nodes and the node's index
	for _, failure := range answer.Errors {
		if len(failure.Path) <= nodeDepth || fault.CodeOf(failure) == fault.Unavailable {
			return nil, false, failure.Err
		}
	}
	var data struct {
		Project *struct {
			Changes struct {
				Nodes    []json.RawMessage
				Edges    []struct{ Cursor string }
				PageInfo struct{ HasNextPage bool }
			}
		}
	}
	if err := json.Unmarshal(answer.Data, &data); err != nil {
		return nil, false, err
	}
	if data.Project == nil {
		return nil, false, fault.New(fault.NotFound, "The project has been deleted.").At("projectId")
	}

	changes := data.Project.Changes
	p = &page{cursors: []change.Cursor{after}, bytes: len(answer.Data)}
	for i, node := range changes.Nodes {
		cursor, err := change.ParseCursor(changes.Edges[i].Cursor)
		if err != nil {
			return nil, false, err
		}
		p.cursors = append(p.cursors, cursor)
		p.responses = append(p.responses, &graphql.Response{Data: fmt.Appendf(nil, `{"%s":%s}`, q.alias, node)})
	}
	for _, failure := range answer.Errors {
		// Its locations stay out: they are in one member's document, which the others may have laid out differently.
		response := p.responses[failure.Path[nodeDepth-1].(ast.PathIndex)]
		response.Errors = append(response.Errors, &gqlerror.Error{
			Message: failure.Message, Extensions: failure.Extensions, Path: slices.Concat(ast.Path{ast.PathName(q.alias)}, failure.Path[nodeDepth:]),
		})
	}
	return p, changes.PageInfo.HasNextPage, nil
}
