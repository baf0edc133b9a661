package selection_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/docket/docket/graph/exec"
	"github.com/docket/docket/graph/selection"
)

func TestWhatWouldDifferFromGqlgenStopsStartUp(t *testing.T) {
	type pet struct {
		Nickname string
		Born     time.Time
		Friend   *struct{}
	}
	object := selection.Object{Model: reflect.TypeFor[pet](), Fields: map[string]selection.Field{
		"name": selection.Member[pet]("Nickname"), "born": selection.Member[pet]("Born"),
		"friend": selection.Member[pet]("Friend"), "lost": selection.Member[pet]("Lost"),
	}}
	start := func(types string) func() {
		schema := gqlparser.MustLoadSchema(&ast.Source{Input: "type Query { cat: Cat } " + types})
		bindings := exec.Bindings(exec.NewExecutableSchema(exec.Config{})) // for the built-in types and directives
		bindings.Objects["Cat"], bindings.Objects["Dog"] = object, object
		return func() { selection.New(schema, bindings) }
	}

	assert.NotPanics(t, start(`scalar DateTime type Cat { name: String @deprecated born: DateTime }`))
	const skipped = "the directive @admin would never run: put its rule in a resolver or an operation"
	for types, want := range map[string]string{
		`directive @admin on OBJECT type Cat @admin { name: String }`:           skipped,
		`directive @admin on FIELD_DEFINITION type Cat { name: String @admin }`: skipped,
		`directive @admin on FIELD type Cat { name: String }`:                   skipped,
		`type Cat { age: Int }`:                   "Cat.age: it has no binding: run make generate-go",
		`type Cat { lost: Int }`:                  "Cat.lost: it has no binding: run make generate-go",
		`type Cat { name: [String] }`:             "Cat.name: string cannot be written as [String]",
		`scalar Secret type Cat { name: Secret }`: "Cat.name: string cannot be written as Secret",
		`scalar Day type Cat { born: Day }`:       "Cat.born: time.Time cannot be written as Day",
		`type Cat { friend: Cat }`:                "Cat.friend: *struct {} cannot be written as Cat",
		`union Pet = Cat | Dog type Cat { name: String } type Dog { name: String }`: "Pet: its members Cat and Dog are both bound to selection_test.pet",
	} {
		assert.PanicsWithError(t, want, start(types), types)
	}
}
