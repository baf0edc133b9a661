package randop

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

var (
	words = []string{"board", "login", "export", "Search", "crash", "the", "café", "50%"}

	oddText = []string{
		"", " ", "\t\n", "a\x00b", "%", "_", `\`, `'`, `"`, "?", "?0", "$1", "{a,b}", "<b>", "null", "-1", "İ", "\u202e", "\uffff",
		"WEB-0", "WEB-99999999999999999999", "WEB-4294967297", "-", "#fff", "http://", "AAAA", "00000000-0000-0000-0000-000000000000",
		strings.Repeat("😀", 255), strings.Repeat("x", 256), strings.Repeat("long ", 2000),
	}
	oddInts   = []int{0, -1, 251, math.MaxInt32, math.MinInt32, math.MaxInt64}
	oddFloats = []float64{0, -1, math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64, 1e39}
	oddDates  = []any{"0000-01-01", "0001-01-01", "9999-12-31", "2027-02-30", "27-1-1", "", "infinity", 7, true}
	oddTimes  = []any{
		"0000-01-01T00:00:00+23:59", "0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999999-23:59", "2027-01-01", "", 7,
	}
)

// value draws a value of an input type. names are the argument or input field that it is for, then what encloses that.
func (g *Generator) value(typ *ast.Type, names []string, depth int) any {
	if !typ.NonNull && g.chance(g.Odd/2) {
		return nil
	}
	if typ.Elem != nil {
		list := make([]any, 1+g.rand.IntN(3))
		for i := range list {
			list[i] = g.value(typ.Elem, names, depth)
		}
		if g.chance(g.Odd) {
			return pick(g, [][]any{{}, slices.Concat(list, list)})
		}
		return list
	}
	switch def := g.schema.Types[typ.NamedType]; def.Kind {
	case ast.InputObject:
		return g.input(def, names, depth)
	case ast.Enum:
		return pick(g, def.EnumValues).Name
	default:
		if g.chance(g.Odd) {
			return g.oddScalar(def.Name)
		}
		return g.scalar(def.Name, names)
	}
}

func (g *Generator) input(def *ast.Definition, names []string, depth int) map[string]any {
	object := map[string]any{}
	// About two of the optional fields, and fewer in each nested filter, so that it ends.
	share := min(0.5, 2/float64(len(def.Fields)))
	for _, field := range def.Fields {
		recursive := field.Type.Name() == def.Name
		if required(field.Type, field.DefaultValue) || g.chance(share) && (!recursive || depth < 3) {
			object[field.Name] = g.value(field.Type, []string{field.Name, names[0], def.Name}, depth+1)
		}
	}
	return object
}

func (g *Generator) scalar(typ string, names []string) any {
	switch name := names[0]; {
	case typ == "ID":
		return g.recall(kindOf(names))
	case typ == "Int":
		return pick(g, []int{0, 1, 2, 3, 5, 10, 20})
	case typ == "Float":
		return float64(g.rand.IntN(40)) / 2
	case typ == "Boolean":
		return g.chance(0.5)
	case typ == "Date":
		return g.day()
	case typ == "DateTime":
		return g.day() + "T12:00:00Z"
	case name == "after" || name == "before":
		return g.recall(cursors)
	case name == "key":
		return fmt.Sprint("K", g.rand.IntN(1e6))
	case name == "color":
		return fmt.Sprintf("#%06x", g.rand.IntN(1<<24))
	case name == "name":
		return fmt.Sprint(pick(g, words), " ", g.rand.IntN(1e6))
	default:
		return pick(g, words)
	}
}

func (g *Generator) day() string {
	return fmt.Sprintf("%d-%02d-%02d", 2025+g.rand.IntN(4), 1+g.rand.IntN(12), 1+g.rand.IntN(28))
}

func (g *Generator) oddScalar(typ string) any {
	switch typ {
	case "Int":
		return pick(g, oddInts)
	case "Float":
		return pick(g, oddFloats)
	case "Boolean":
		return g.chance(0.5)
	case "Date":
		return pick(g, oddDates)
	case "DateTime":
		return pick(g, oddTimes)
	}
	if g.chance(0.5) {
		return pick(g, oddText)
	}
	// An id or a cursor of something else, now and then cut short or with one character changed.
	text := []rune(g.recall(""))
	switch at := g.rand.IntN(len(text)); {
	case g.chance(0.15):
		text = text[:at]
	case g.chance(0.2):
		text[at] = pick(g, []rune("A_f09"))
	}
	return string(text)
}

// literal spells a value in GraphQL.
func (g *Generator) literal(typ *ast.Type, value any) string {
	def := g.schema.Types[typ.Name()]
	var parts []string
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			parts = append(parts, g.literal(typ.Elem, item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			parts = append(parts, name+": "+g.literal(def.Fields.ForName(name).Type, v[name]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case float64:
		return strconv.FormatFloat(v, 'e', -1, 64)
	case string:
		if def.Kind == ast.Enum {
			return v
		}
	}
	text, _ := json.Marshal(value) // a string, an int, a bool or nil
	return string(text)
}
