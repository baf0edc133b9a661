package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/storetest"
)

func TestTextMatchesAsTypedAndSortsAsInADictionary(t *testing.T) {
	t.Parallel()
	for name, url := range map[string]func(testing.TB) string{"UTF-8": storetest.URL, "POSIX": storetest.ASCIIURL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := project{graphtest.On(t, storetest.Open(t, url(t))).NewProject("WEB")}
			note, _ := p.field("Note", "TEXT")
			owner, _ := p.field("Owner", "USER")
			names := []string{"Ana", "Émile O’Hara", "eve", "Łukasz", "Zoe", "Ёж", "Жук", "ガス"}
			for _, n := range []int{4, 1, 7, 0, 6, 3, 5, 2} {
				p.add("Label", names[n])
				p.do("upsertUser", vars{"subject": names[n], "name": names[n], "email": "user@example.org"})
				p.patch(p.NewIssue("Draft"), vars{"title": names[n], "setCustomFields": []vars{{"fieldId": note, "text": names[n]}, {"fieldId": owner, "userId": names[n]}}})
			}
			users := func(search string) []string {
				return texts(p.Do(`query($search: String) { users(search: $search) { nodes { name } } }`, vars{"search": search}).Get("users.nodes.#.name"))
			}

			for _, order := range []vars{{"field": "TITLE"}, {"field": "CUSTOM_FIELD", "customFieldId": note}, {"field": "CUSTOM_FIELD", "customFieldId": owner}} {
				assert.Equal(t, names, p.walk("title", 1, vars{"orderBy": order}), order)
			}
			assert.Equal(t, names, users("@example"))
			assert.Equal(t, names, texts(p.Do(`{ project(id: "WEB") { space { labels { name } } } }`).Get("project.space.labels.#.name")))

			for typed, want := range map[string][]string{"emile o'hara": names[1:2], "LUKASZ": names[3:4], "еж": names[5:6], "カス": {}} {
				assert.ElementsMatch(t, want, users(typed))
				assert.ElementsMatch(t, want, p.titles(vars{"text": typed}))
				assert.ElementsMatch(t, want, p.titles(vars{"customField": vars{"fieldId": note, "text": vars{"contains": typed}}}))
			}

			p.Refused(fault.AlreadyExists, "createLabel", vars{"spaceId": p.Space, "name": "e\u0301mile o’hara"})
			p.add("Label", "Emile O’Hara")
		})
	}
}

func TestTheTextFilterFindsAnIssueByItsKey(t *testing.T) {
	p := newProject(t)
	p.NewIssue("First")
	p.NewIssue("After WEB-1")
	p.NewIssue("Third")
	assert.Equal(t, []string{"First", "After WEB-1"}, p.titles(vars{"text": "web-1"}))
	assert.Equal(t, []string{"Third"}, p.titles(vars{"not": vars{"text": "web-1"}}))
	assert.Equal(t, []string{"First"}, p.titles(vars{"text": "web-1", "and": []vars{{"text": "fir"}}}))
	assert.Empty(t, p.titles(vars{"text": "3"}), "only a query takes a number")
}
