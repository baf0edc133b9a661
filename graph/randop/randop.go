// Package randop draws random operations that are valid for a schema, for tests and benchmarks to
// find the wrong answers and slow paths that nobody thought to write down. The same seed, schema and
// ids give the same operations.
package randop

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// Operation is a request's body.
type Operation struct {
	Query     string         `json:"query"`
	Variables map[string]any `json:"variables,omitempty"`
}

// Generator draws operations. It is not safe for concurrent use.
type Generator struct {
	// Depth is how many levels of objects an operation may select.
	Depth int
	// Odd is the share of values, from 0 to 1, that fit their GraphQL type and little else: empty and
	// huge text, NUL, negative sizes, ids of the wrong thing, broken cursors.
	Odd float64
	// Skip leaves out fields, named as in Mutation.deleteProject.
	Skip []string

	schema *ast.Schema
	rand   *rand.Rand
	known  map[string][]string
}

// New makes a generator. Let it Learn some ids, or most of its look-ups will find nothing.
func New(schema *ast.Schema, seed uint64) *Generator {
	return &Generator{Depth: 5, schema: schema, rand: rand.New(rand.NewPCG(seed, 0)), known: map[string][]string{}}
}

// Query draws a query of one to three root fields.
func (g *Generator) Query() Operation {
	return g.operation("query", g.schema.Query, nil, 1+g.rand.IntN(3))
}

// Mutation draws a mutation of one field.
func (g *Generator) Mutation() Operation {
	return g.operation("mutation", g.schema.Mutation, nil, 1)
}

// Field draws an operation on the named field of Query or Mutation.
func (g *Generator) Field(name string) Operation {
	if field := g.schema.Query.Fields.ForName(name); field != nil {
		return g.operation("query", g.schema.Query, field, 1)
	}
	return g.operation("mutation", g.schema.Mutation, g.schema.Mutation.Fields.ForName(name), 1)
}

// draft is an operation in the making.
type draft struct {
	*Generator
	variables   map[string]any
	definitions []string
	fragments   []fragment
	// keys says what each response key stands for. One meaning throughout makes every merge valid.
	keys map[string]string
	// objects counts down the object fields still to be had, which bounds the size.
	objects int
}

type fragment struct{ name, on, body string }

func (g *Generator) operation(kind string, root *ast.Definition, field *ast.FieldDefinition, count int) Operation {
	d := &draft{Generator: g, variables: map[string]any{}, keys: map[string]string{}, objects: 4 * g.Depth}
	var fields []string
	for range count {
		chosen := field
		if chosen == nil {
			chosen = pick(g, g.fields(root, true))
		}
		fields = append(fields, d.field(chosen, "", g.Depth))
	}
	if len(d.definitions) > 0 {
		kind += "(" + strings.Join(d.definitions, ", ") + ")"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s { %s }", kind, strings.Join(fields, " "))
	for _, f := range d.fragments {
		fmt.Fprintf(&text, "\nfragment %s on %s %s", f.name, f.on, f.body)
	}
	return Operation{text.String(), d.variables}
}

func (g *Generator) fields(def *ast.Definition, objects bool) []*ast.FieldDefinition {
	return slices.DeleteFunc(slices.Clone(def.Fields), func(f *ast.FieldDefinition) bool {
		return strings.HasPrefix(f.Name, "__") || slices.Contains(g.Skip, def.Name+"."+f.Name) ||
			!objects && !g.schema.Types[f.Type.Name()].IsLeafType()
	})
}

func (d *draft) selections(def *ast.Definition, depth int) string {
	var parts []string
	for range 1 + d.rand.IntN(5) {
		fields := d.fields(def, depth > 0 && d.objects > 0)
		switch {
		case len(fields) == 0 || d.chance(0.08):
			parts = append(parts, "__typename")
		case d.objects > 0 && (d.chance(0.1) || def.IsAbstractType() && d.chance(0.6)):
			parts = append(parts, d.fragment(def, depth))
		default:
			parts = append(parts, d.field(pick(d.Generator, fields), d.directive(), depth))
		}
	}
	return "{ " + strings.Join(parts, " ") + " }"
}

func (d *draft) field(def *ast.FieldDefinition, directive string, depth int) string {
	call := def.Name + d.arguments(def)
	key, meaning := def.Name, call+" "+def.Type.String()
	if taken, ok := d.keys[key]; ok && taken != meaning || d.chance(0.1) {
		key = fmt.Sprint("a", len(d.keys))
		call = key + ": " + call
	}
	d.keys[key] = meaning
	of := d.schema.Types[def.Type.Name()]
	if of.IsLeafType() {
		return call + directive
	}
	d.objects--
	text := call + directive + " " + d.selections(of, depth-1)
	if depth < d.Depth && d.chance(0.1) {
		text += " " + call + " " + d.selections(of, depth-1)
	}
	return text
}

// fragment draws a spread or an inline fragment, on a type that def can be or implements.
func (d *draft) fragment(def *ast.Definition, depth int) string {
	d.objects--
	on := pick(d.Generator, slices.Concat(d.schema.GetPossibleTypes(def), d.schema.GetImplements(def)))
	if at := slices.IndexFunc(d.fragments, func(f fragment) bool { return f.on == on.Name }); at >= 0 && d.chance(0.3) {
		return "..." + d.fragments[at].name + d.directive()
	}
	body := d.selections(on, depth)
	switch {
	case d.chance(0.5):
		name := fmt.Sprint("F", len(d.fragments))
		d.fragments = append(d.fragments, fragment{name, on.Name, body})
		return "..." + name + d.directive()
	case on == def && d.chance(0.5):
		return "..." + d.directive() + " " + body
	default:
		return "... on " + on.Name + d.directive() + " " + body
	}
}

func (d *draft) directive() string {
	if !d.chance(0.1) {
		return ""
	}
	name := pick(d.Generator, []string{"skip", "include"})
	return fmt.Sprintf(" @%s(if: %s)", name, d.pass(ast.NonNullNamedType("Boolean", nil), d.chance(0.5)))
}

func (d *draft) arguments(field *ast.FieldDefinition) string {
	var parts []string
	given := map[string]bool{}
	for _, argument := range field.Arguments {
		share := 0.4
		switch argument.Name {
		case "first":
			share = 0.7
		case "last", "before", "after":
			// A cursor seldom fits the list that it is tried on, and a list is paged from one end.
			if share = d.Odd; argument.Name == "last" && !given["first"] {
				share = 0.7
			}
		}
		if required(argument.Type, argument.DefaultValue) || d.chance(share) {
			given[argument.Name] = true
			value := d.value(argument.Type, []string{argument.Name, field.Type.Name()}, 0)
			parts = append(parts, argument.Name+": "+d.pass(argument.Type, value))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

// pass spells a value as a literal or as a new variable.
func (d *draft) pass(typ *ast.Type, value any) string {
	if d.chance(0.5) {
		return d.literal(typ, value)
	}
	name := fmt.Sprint("v", len(d.variables))
	d.variables[name] = value
	d.definitions = append(d.definitions, "$"+name+": "+typ.String())
	return "$" + name
}

func required(typ *ast.Type, fallback *ast.Value) bool { return typ.NonNull && fallback == nil }

func (g *Generator) chance(share float64) bool { return g.rand.Float64() < share }

func pick[T any](g *Generator, from []T) T { return from[g.rand.IntN(len(from))] }
