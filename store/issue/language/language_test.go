package language

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/issue"
)

func parseText(query string) (*node, error) {
	return parse(source{query: query}, new(pieces), func(name string) bool { return name == "Severity" || name == "Story points" })
}

// outline shows a tree with its structure spelled out.
func outline(n *node) string {
	inner := strings.Join(store.Map(n.children, outline), " ")
	switch n.kind {
	case word:
		return "'" + n.name.text + "'"
	case condition:
		return n.name.text + fmt.Sprintf("%q", store.Map(n.values, func(v value) string { return v.comparison + v.text })) + inner
	}
	return []string{"and", "or", "not"}[n.kind] + "(" + inner + ")"
}

var parsed = map[string]string{
	``:                                  `and()`,
	`a "b c" -d`:                        `and('a' 'b c' not('d'))`,
	`a b OR c AND d`:                    `or(and('a' 'b') and('c' 'd'))`,
	`a -(b OR c)`:                       `and('a' not(or('b' 'c')))`,
	`Status:"In Progress",Done`:         `Status["In Progress" "Done"]`,
	`status:“In Progress”`:              `status["In Progress"]`,
	`(type:Bug OR priority:>=high)`:     `or(type["Bug"] priority[">=high"])`,
	`"Story points":1..3 Severity:=a:b`: `and(Story points["1..3"] Severity["=a:b"])`,
	`inward:blocks(is:open) a`:          `and(inward["blocks"]is["open"] 'a')`,
	`label:f(x), "say ""hi"""`:          `and(label["f(x)"] 'say "hi"')`,

	// Quotes and parentheses with no partner.
	`"jackson upgrade`:       `and('jackson' 'upgrade')`,
	`jackson upgrade" a”`:    `and('jackson' 'upgrade' 'a')`,
	`login) f(x)) main( “(a`: `and('login' 'f(x)' 'main' 'a')`,
	`a ) " (`:                `'a'`,
	`)`:                      `')'`,

	// What people paste.
	`https://example.com/a?status:b`:      `'https://example.com/a?status:b'`,
	`TypeError: x is not a function`:      `and('TypeError:' 'x' 'is' 'not' 'a' 'function')`,
	`status: 500 type::name project://a`:  `and('status:' '500' 'type::name' 'project://a')`,
	`(at main(App.java:12) OR init())`:    `or(and('at' 'main(App.java:12)') 'init()')`,
	`--force -> - exit -1`:                `and('--force' '->' '-' 'exit' '-1')`,
	`"C:\temp\" {"status":"x"}`:           `and('C:\temp\' '{"status":"x"}')`,
	`OR a or OR`:                          `and('OR' 'a' 'or' 'OR')`,
	`:) () "open status:"In (label:a b`:   `and(':' '()' 'open status:' 'In' label["a"] 'b')`,
	`status:"In Progress due:< has:, "a:`: `and(status["In Progress due:< has:, "] 'a:')`,
	`due:< status:"In`:                    `and('due:<' 'status:"In')`,
}

func TestWhatIsNoConditionIsText(t *testing.T) {
	for query, want := range parsed {
		tree, err := parseText(query)
		require.NoError(t, err, query)
		assert.Equal(t, want, outline(tree), query)
	}
}

func TestAQueryPastALimitIsRefused(t *testing.T) {
	for query, code := range map[string]fault.Code{
		strings.Repeat("(", maxLength):             fault.LimitExceeded,
		"label:" + strings.Repeat("a,", maxPieces): fault.LimitExceeded,
		strings.Repeat("a", maxLength+1):           fault.InvalidInput,
		"a\x00":                                    fault.InvalidInput,
	} {
		_, err := parseText(query)
		assert.Equal(t, code, fault.CodeOf(err), "%.20q", query)
	}
}

// printsAsItself requires that a query parses, and that what is printed for it parses to the same tree.
func printsAsItself(t require.TestingT, query string) {
	tree, err := parseText(query)
	if err != nil {
		require.True(t, len(query) > maxPieces || strings.ContainsRune(query, 0) || !utf8.ValidString(query), "%q: %v", query, err)
		return
	}
	again, err := parseText(tree.String())
	require.NoError(t, err)
	require.Equal(t, outline(tree), outline(again), "%q printed as %q", query, tree)
}

func FuzzParse(f *testing.F) {
	for query := range parsed {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, query string) { printsAsItself(t, query) })
}

func TestAnyTextParsesAndPrintsAsItself(t *testing.T) {
	piece := rapid.SampledFrom(strings.Split(`a|é|12|WEB-1| | | | OR | AND |-|(|)|"|""|“|”|:|,|..|<|>=|=|/|#|status:|link:|Severity:|"Story points"|has:`, "|"))
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			printsAsItself(t, strings.Join(rapid.SliceOfN(piece, 0, 14).Draw(t, "pieces"), ""))
		}
	})
}

// fill sets a value to something that is a condition.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.String:
		v.SetString(store.NewID().String())
	case reflect.Struct:
		for _, name := range []string{"Priority", "IsEmpty", "FieldID"} {
			if field := v.FieldByName(name); field.IsValid() {
				fill(field)
			}
		}
	}
}

// The schema binds each condition of IssueFilter to a field of issue.Filter.
func TestEveryConditionOfAFilterHasASpelling(t *testing.T) {
	for field := range reflect.TypeFor[issue.Filter]().Fields() {
		if field.Name == "Anywhere" {
			continue // Only a search makes it.
		}
		var f issue.Filter
		fill(reflect.ValueOf(&f).Elem().FieldByIndex(field.Index))
		v := newVocabulary(t.Context(), nil, store.ID{})
		assert.NotEmpty(t, v.describe("filter", &f).String(), "add %s to spellings", field.Name)
		require.NoError(t, v.Err)
	}
}

func TestDaysAreThoseOfTheCallersZone(t *testing.T) {
	now := time.Date(2027, 1, 30, 23, 30, 0, 0, time.UTC).In(access.Zone("Asia/Tokyo"))
	for text, want := range map[string]store.Date{
		"today": "2027-01-31", "Yesterday": "2027-01-30", "+7d": "2027-02-07", "-2w": "2027-01-17", "+1m": "2027-02-28", "-1y": "2026-01-31",
	} {
		r, ok := days.parse(now, keyword(text))
		assert.True(t, ok, text)
		assert.Equal(t, want, *r.Eq, text)
	}
	for _, text := range []string{"7d", "2027-02-30", "0000-01-01", "+9999y", "today.."} {
		_, ok := days.parse(now, keyword(text))
		assert.False(t, ok, text)
	}

	// That day began at one in the morning, and had 23 hours.
	r, _ := instants.parse(now.In(access.Zone("America/Sao_Paulo")), keyword("2017-10-15"))
	assert.Equal(t, "2017-10-15T03:00:00Z 2017-10-16T02:00:00Z", instants.spell(r.Gte.UTC())+" "+instants.spell(r.Lt.UTC()))
}
