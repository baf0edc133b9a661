package main

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/graph/exec"
)

func schema() *ast.Schema { return exec.NewExecutableSchema(exec.Config{}).Schema() }

// rootFields returns the root fields that a GraphQL request selects, such as query.board.
func rootFields(request load.Request) (fields []string) {
	var sent struct{ Query string }
	_ = json.Unmarshal(request.Body, &sent) // Any other request selects none.
	document, err := parser.ParseQuery(&ast.Source{Input: sent.Query})
	if err != nil {
		return nil
	}
	for _, operation := range document.Operations {
		for _, selection := range operation.SelectionSet {
			if field, ok := selection.(*ast.Field); ok {
				fields = append(fields, string(operation.Operation)+"."+field.Name)
			}
		}
	}
	return fields
}

// untimed returns the root fields that no result covers, so that a new one cannot go unnoticed.
func untimed(results []report.Result) (missing []string) {
	s := schema()
	for _, root := range []*ast.Definition{s.Query, s.Mutation, s.Subscription} {
		if root == nil {
			continue
		}
		for _, field := range root.Fields {
			name := strings.ToLower(root.Name) + "." + field.Name
			if !strings.HasPrefix(field.Name, "__") && !slices.ContainsFunc(results, func(r report.Result) bool { return slices.Contains(r.Fields, name) }) {
				missing = append(missing, name)
			}
		}
	}
	return missing
}
