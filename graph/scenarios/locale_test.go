package scenarios

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/graph/graphtest"
	"github.com/docket/docket/store/fault"
	"github.com/docket/docket/store/storetest"
)

func TestTextWorksInADatabaseOfThePOSIXLocale(t *testing.T) {
	t.Parallel()
	p := project{graphtest.On(t, storetest.Open(t, storetest.ASCIIURL(t))).NewProject("WEB")}

	options := []string{"one\u2028two\u2029three", `\u2028`, "<é> 😀"}
	p.field("Team", "SINGLE_SELECT", options...)
	assert.Equal(t, options, texts(p.Do(`{ project(id: "WEB") { customFields { options { name } } } }`).Get("project.customFields.0.options.#.name")))

	p.NewIssue("Éclair ЖУК")
	assert.Equal(t, []string{"Éclair ЖУК"}, p.titles(vars{"text": "éclair жук"}))
	p.add("Label", "Émile")
	p.Refused(fault.AlreadyExists, "createLabel", vars{"spaceId": p.Space, "name": "émile"})
}
