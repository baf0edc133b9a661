package limit

import (
	"encoding/json"
	"strconv"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

const (
	// rowCost is what an item of a page costs beside its fields, since it is a row to read.
	rowCost = 10
	// listLength is taken for a list that has no pages, such as labels or columns.
	listLength = 3
	// viewCount is taken for the saved views, each of which can have a page of issues.
	viewCount = 100
	// unpaged is the page size beneath a field that takes none.
	unpaged = -1
)

var errInputDepth = exceeded("An input, such as a filter, passes the depth limit of %d nested objects.", MaxInputDepth)

// Cost returns an estimate of the work that a valid operation asks for: one for each field of the
// answer and ten for each item of a page, with every page full. It refuses an operation whose cost
// or inputs pass a limit.
func Cost(operation *ast.OperationDefinition, variables map[string]any) (int, error) {
	m := meter{variables: variables}
	m.selections(operation.SelectionSet, 1, unpaged)
	return m.cost, m.err
}

type meter struct {
	variables    map[string]any
	cost, values int
	err          error
}

// selections counts a selection set that is answered for so many objects, each holding a page of that size.
func (m *meter) selections(set ast.SelectionSet, objects, page int) {
	for _, selection := range set {
		if m.err != nil {
			return
		}
		switch s := selection.(type) {
		case *ast.Field:
			if m.included(s.Directives) {
				m.field(s, objects, page)
			}
		case *ast.InlineFragment:
			if m.included(s.Directives) {
				m.selections(s.SelectionSet, objects, page)
			}
		case *ast.FragmentSpread:
			if m.included(s.Directives) {
				m.selections(s.Definition.SelectionSet, objects, page)
			}
		}
	}
}

func (m *meter) field(f *ast.Field, objects, page int) {
	for _, argument := range f.Arguments {
		m.literal(argument.Value, 0)
	}
	m.cost += objects
	switch {
	case f.Definition.Type.Elem == nil || len(f.SelectionSet) == 0:
	case f.Name == "views":
		objects *= viewCount
	case page == unpaged:
		objects *= listLength
	default:
		objects *= page
		m.cost += objects * rowCost
	}
	if m.cost > MaxCost {
		m.err = exceeded("The operation passes the cost limit of %d at the field %s. Nested page sizes multiply: "+
			"ask for smaller pages with first, or for fewer fields.", MaxCost, f.Alias)
	}
	if len(f.SelectionSet) > 0 {
		m.selections(f.SelectionSet, objects, m.pageSize(f))
	}
}

func (m *meter) pageSize(f *ast.Field) int {
	if f.Definition.Arguments.ForName("first") == nil {
		return unpaged
	}
	size := -1
	for _, argument := range f.Arguments {
		if argument.Name == "first" || argument.Name == "last" {
			size = max(size, m.integer(argument.Value))
		}
	}
	if size < 0 {
		return store.DefaultPageSize
	}
	// The resolver refuses a larger page, with a message of its own.
	return min(size, store.MaxPageSize)
}

// integer returns an Int argument in any of the forms that gqlgen accepts, or -1 for null.
func (m *meter) integer(value *ast.Value) int {
	text := value.Raw
	if value.Kind == ast.Variable {
		switch v := m.variables[value.Raw].(type) {
		case int64:
			return int(v)
		case float64:
			return int(v)
		case json.Number:
			text = string(v)
		case string:
			text = v
		default:
			return -1
		}
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return n
}

// included follows @skip and @include. A variable with a default may still be sent as null, on which gqlgen would panic.
func (m *meter) included(directives ast.DirectiveList) bool {
	included := true
	for _, directive := range directives {
		if directive.Name != "skip" && directive.Name != "include" {
			continue
		}
		value, _ := directive.Arguments.ForName("if").Value.Value(m.variables)
		on, ok := value.(bool)
		if !ok {
			m.err = fault.New(fault.InvalidInput, "The argument if of @%s cannot be null.", directive.Name)
		}
		included = included && on == (directive.Name == "include")
	}
	return included
}

func (m *meter) literal(value *ast.Value, depth int) {
	switch value.Kind {
	case ast.Variable:
		// A variable with a default may still be sent as null, which gqlgen would read as false, zero or empty.
		given, sent := m.variables[value.Raw]
		if sent && given == nil && value.ExpectedType != nil && value.ExpectedType.NonNull {
			m.err = fault.Invalid(value.Raw, "Variable $%s cannot be null where it is used as %s.", value.Raw, value.ExpectedType)
		}
		m.variable(given, depth)
		return
	case ast.ObjectValue:
		depth++
	}
	m.input(depth, len(value.Children), len(value.Raw))
	for _, child := range value.Children {
		m.literal(child.Value, depth)
	}
}

func (m *meter) variable(value any, depth int) {
	if m.err != nil {
		return
	}
	switch v := value.(type) {
	case map[string]any:
		m.input(depth+1, 0, 0)
		for _, field := range v {
			m.variable(field, depth+1)
		}
	case []any:
		m.input(depth, len(v), 0)
		for _, item := range v {
			m.variable(item, depth)
		}
	case []map[string]any: // one object that was sent for a list of them
		m.variable(v[0], depth)
	case []string:
		m.variable(v[0], depth)
	case string:
		m.input(depth, 0, len(v))
	case json.Number:
		m.input(depth, 0, len(v))
	case graphql.Upload:
		m.input(depth, 0, int(v.Size))
	default:
		m.input(depth, 0, 0)
	}
}

// input counts one value.
func (m *meter) input(depth, items, bytes int) {
	switch m.values += 1 + bytes/64; {
	case depth > MaxInputDepth:
		m.err = errInputDepth
	case items > MaxListLength:
		m.err = exceeded("An input list of %d items passes the length limit of %d.", items, MaxListLength)
	case m.values > MaxInputValues:
		m.err = exceeded("With each use of a variable counted, the arguments pass the limit of %d input values.", MaxInputValues)
	}
}
