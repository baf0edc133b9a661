package randop_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/docket/docket/graph/api"
	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/server/demo"
)

// A cursor with one character changed is nearly always refused as a whole. These keep their form, and so reach the SQL.
func TestACursorWithAnyKeyIsServedOrRefused(t *testing.T) {
	client := graphtest.New(t).As(demo.User())
	require.NoError(t, demo.Fill(t.Context(), client.DB))
	lists := []string{
		`users(first: 1, after: $c) %s`, `spaces { projects(first: 1, after: $c) %s }`, `searchIssues(query: "the", first: 1, after: $c) %s`,
		`project(id: "WEB") { deletedIssues(first: 1, after: $c) %s }`, `issue(id: "WEB-1") { activity(first: 1, after: $c) %s }`,
		`project(id: "WEB") { boards { columns { issues(first: 1, after: $c) %s } } }`,
	}
	var orders []string
	for _, field := range api.Schema().Types["IssueOrderField"].EnumValues {
		if field.Name != "CUSTOM_FIELD" {
			orders = append(orders, "{field: "+field.Name+"}")
		}
	}
	for _, id := range graphtest.Strings(client.Do(`{ project(id: "WEB") { customFields { id type } } }`).Get(`project.customFields.#(type!="MULTI_SELECT")#.id`)) {
		orders = append(orders, `{field: CUSTOM_FIELD, customFieldId: "`+id+`"}`)
	}
	for _, order := range orders {
		lists = append(lists, `issues(orderBy: `+order+`, last: 1, before: $c) %s`, `project(id: "WEB") { issues(orderBy: `+order+`, first: 1, after: $c) %s }`)
	}
	keys := []any{
		"", "0", "zzzz", "zzzzz", "00000", "É", strings.Repeat("z", 300), "0000-01-01T00:00:00+23:59", "9999-12-31", "00000000-0000-0000-0000-000000000000",
		-1, 0.5, 40_000, math.MaxInt32 + 1, math.MaxInt64, math.MinInt64, 1e300, true, nil, []int{}, "URGENT",
	}

	for _, list := range lists {
		query := "query($c: String) { " + fmt.Sprintf(list, "{ pageInfo { endCursor } }") + " }"
		var parts []any
		_, cursor, _ := strings.Cut(client.Do(query).Raw, `"endCursor":"`)
		cursor, _, _ = strings.Cut(cursor, `"`)
		raw, err := base64.RawURLEncoding.DecodeString(cursor)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(raw, &parts), query)
		for _, key := range keys {
			for stretch := range 2 {
				parts[1], parts[2] = stretch, key
				forged, err := json.Marshal(parts)
				require.NoError(t, err)
				code := client.Send(query, graphtest.Vars{"c": base64.RawURLEncoding.EncodeToString(forged)}).Get("errors.0.extensions.code").Str
				assert.Contains(t, []string{"", "INVALID_INPUT"}, code, "%s after %.100s", query, forged)
			}
		}
	}
}
