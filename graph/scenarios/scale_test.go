package scenarios

import (
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/store/attachment"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/fault"
)

func TestALargeTransferTakesFewStatements(t *testing.T) {
	p := newProject(t)
	target := p.sibling("OPS")
	epic := p.typed("Epic", "Epic", nil)
	keys := p.fill(300, func(int) vars { return vars{"parentId": epic} })
	titles := p.titles(nil)

	before := p.DB.Statements()
	p.do("transferIssue", vars{"id": epic, "projectId": target.ID})
	assert.Less(t, p.DB.Statements()-before, int64(60))

	assert.Empty(t, p.titles(nil))
	assert.Equal(t, titles, target.titles(nil))
	assert.JSONEq(t, `{"key": "OPS-301", "number": 301, "version": 2, "parent": {"key": "OPS-1"}}`,
		p.issue(keys[299], "key number version parent { key }").Raw)
}

func TestAValueNamesNoMoreOptionsThanAFieldCanHave(t *testing.T) {
	p := newProject(t)
	field, options := p.field("Teams", "MULTI_SELECT", "Web")
	value := vars{"fieldId": field, "optionIds": slices.Repeat([]string{options["Web"]}, catalog.MaxOptions+1)}

	refusal := p.Refused(fault.LimitExceeded, "createIssue", vars{"projectId": p.ID, "title": "Many", "customFields": []vars{value}})
	assert.Contains(t, refusal.Get("message").Str, fmt.Sprint(catalog.MaxOptions))
}

func TestDownloadsForMadeUpTenantsLeaveTheCacheAlone(t *testing.T) {
	p := newProject(t)
	statements := func() int64 {
		before := p.DB.Statements()
		p.Do(`{ project(id: "WEB") { workflow { statuses { name } } } }`)
		return p.DB.Statements() - before
	}
	statements()
	warm := statements()

	const cachedTenants = 4096
	for n := range cachedTenants {
		_, err := attachment.Download(t.Context(), p.DB, p.ID, url.Values{"tenant": {fmt.Sprint(n)}, "expires": {"9999999999"}})
		assert.Equal(t, fault.NotFound, fault.CodeOf(err))
	}
	assert.Equal(t, warm, statements())
}
