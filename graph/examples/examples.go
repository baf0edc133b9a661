// Package examples holds the operations that GraphiQL opens with, one to a file, in the order of their names.
//
// Each must run as it is on the demo, any number of times: the tests run them all.
package examples

import (
	"embed"
	"io/fs"
)

//go:embed *.graphql
var files embed.FS

// Example is one GraphQL document.
type Example struct {
	File  string
	Query string
}

// All returns the examples in order.
func All() []Example {
	// Reading what the compiler embedded cannot fail.
	names, _ := fs.Glob(files, "*.graphql")
	all := make([]Example, len(names))
	for i, name := range names {
		query, _ := files.ReadFile(name)
		all[i] = Example{File: name, Query: string(query)}
	}
	return all
}
