package scenarios

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

func TestAChangeToMoreIssuesThanABatchHoldsIsWholeOrNothing(t *testing.T) {
	p := newProject(t)
	const n = store.BatchRows + 10
	old, heir := p.add("Label", "old"), p.add("Label", "new")
	size, options := p.field("Size", "MULTI_SELECT", "S", "M", "L", "XL")
	keys := p.fill(n, func(i int) vars {
		chosen := []string{options["S"], options["M"]}
		if i == 0 {
			chosen = append(chosen, options["XL"])
		}
		return vars{"labelIds": []string{old}, "customFields": []vars{{"fieldId": size, "optionIds": chosen}}}
	})
	count := func(filter vars) int { return int(p.page(vars{"first": 0, "filter": filter}).Get("totalCount").Int()) }
	withOption := func(name string) int {
		return count(vars{"customField": vars{"fieldId": size, "option": in(options[name])}})
	}
	mapping := vars{
		"id": size, "options": []vars{{"id": options["L"], "name": "L"}},
		"optionMappings": []vars{{"fromId": options["S"], "toId": options["L"]}, {"fromId": options["M"], "toId": options["L"]}},
	}

	p.Refused(fault.InUse, "updateCustomField", mapping) // XL is found only after all the others have been rewritten.
	assert.Equal(t, []int{n, 0}, []int{withOption("S"), withOption("L")})

	start := p.cursor()
	p.do("updateCustomField", with(mapping, "options", []vars{{"id": options["XL"], "name": "XL"}, {"id": options["L"], "name": "L"}}))
	p.do("deleteLabel", vars{"id": old, "replacementId": heir})
	assert.Equal(t, []int{n, n}, []int{withOption("L"), count(vars{"label": in(heir)})})
	assert.Equal(t, []string{"PROJECT_CHANGED", "PROJECT_CHANGED"}, texts(p.changesSince(start, "kind").Get("#.kind")))
	assert.Equal(t, fmt.Sprint(2*n), p.stored("SELECT count(*) FROM change_part"))
	assert.Equal(t, []string{
		"FIELD_CHANGED Size: S > ", "FIELD_CHANGED Size:  > L", "FIELD_CHANGED Size: M > ", "FIELD_CHANGED Labels: old > ", "FIELD_CHANGED Labels:  > new",
	}, p.history(keys[n-1])[1:])
	assert.Equal(t, keys[0], p.page(vars{"first": 1, "orderBy": vars{"field": "CUSTOM_FIELD", "customFieldId": size}}).Get("nodes.0.key").Str)
}
