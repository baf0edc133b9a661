package scenarios

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/docket/docket/store/fault"
)

func TestEveryFieldTypeStoresFiltersAndSorts(t *testing.T) {
	p := newProject(t)
	for _, name := range []string{"Zed", "amy", "Mo"} {
		p.do("upsertUser", vars{"subject": name, "name": name})
	}
	text, _ := p.field("Text", "TEXT")
	number, _ := p.field("Number", "NUMBER")
	date, _ := p.field("Date", "DATE")
	single, size := p.field("Single", "SINGLE_SELECT", "S", "M", "L")
	multi, tag := p.field("Multi", "MULTI_SELECT", "c", "b", "a")
	person, _ := p.field("Person", "USER")
	create := func(title string, values ...any) {
		inputs := make([]vars, len(values))
		for i, value := range values {
			inputs[i] = vars{"fieldId": []string{text, number, date, single, multi, person}[i], []string{"text", "number", "date", "optionId", "optionIds", "userId"}[i]: value}
		}
		p.NewIssue(title, vars{"customFields": inputs})
	}
	create("high", "cherry", 10, "2027-10-01", size["L"], []string{tag["a"]}, "Zed")
	create("empty")
	create("low", "apple", -2.5, "2026-12-31", size["S"], []string{tag["a"], tag["c"]}, "amy")
	create("mid", "Banana", 0, "2027-02-01", size["M"], []string{tag["b"]}, "Mo")

	assert.JSONEq(t, `[{"display": "apple", "text": "apple"}, {"display": "-2.5", "number": -2.5}, {"display": "2026-12-31", "date": "2026-12-31"},
		{"display": "S", "option": {"name": "S"}}, {"display": "c, a", "options": [{"name": "c"}, {"name": "a"}]}, {"display": "amy", "user": {"name": "amy"}}]`,
		p.issue("WEB-3", `customFields { display ... on TextValue { text } ... on NumberValue { number } ... on DateValue { date }
			... on SingleSelectValue { option { name } } ... on MultiSelectValue { options { name } } ... on UserValue { user { name } } }`).Get("customFields").Raw)
	sorted := func(field, direction string) string {
		args := vars{"orderBy": vars{"field": "CUSTOM_FIELD", "customFieldId": field, "direction": direction}}
		assert.Equal(t, p.walk("title", 1, args), p.walkBack("title", 3, args))
		return strings.Join(p.walk("title", 2, args), " ")
	}
	for field, filters := range map[string]map[string]vars{
		text:   {"mid": {"text": vars{"eq": "Banana"}}, "": {"text": vars{"eq": "banana"}}, "high": {"text": vars{"contains": "ERR"}}},
		number: {"low mid": {"number": vars{"lte": 0}}, "high": {"number": vars{"gt": 9.5}}, "low": {"number": vars{"eq": -2.5}}},
		date:   {"mid": {"date": vars{"gte": "2027-01-01", "lt": "2027-10-01"}}, "empty": {"date": vars{"isEmpty": true}}},
		single: {"high low": {"option": in(size["S"], size["L"])}},
		multi:  {"high low": {"option": in(tag["a"])}, "": {"option": in()}},
		person: {"mid": {"user": in("Mo")}, "high low mid": {"user": vars{"isEmpty": false}}},
	} {
		assert.Equal(t, "low mid high empty", sorted(field, "ASC"))
		assert.Equal(t, "high mid low empty", sorted(field, "DESC"))
		assert.Equal(t, []string{"empty"}, p.titles(vars{"customField": vars{"fieldId": field, "isEmpty": true}}))
		for want, filter := range filters {
			filter := vars{"customField": with(filter, "fieldId", field)}
			assert.Equal(t, strings.Fields(want), p.titles(filter), filter)
			assert.Contains(t, append(p.titles(vars{"not": filter}), want), "empty", filter)
		}
	}

	p.do("upsertUser", vars{"subject": "Zed", "name": "Abe"})
	assert.Equal(t, "high low mid empty", sorted(person, "ASC"))
	p.do("updateCustomField", vars{"id": single, "options": []vars{{"id": size["M"], "name": "Medium"}, {"name": "XL"}, {"id": size["L"], "name": "L"}, {"id": size["S"], "name": "S"}}})
	assert.Equal(t, "mid high low empty", sorted(single, "ASC"))
	assert.Equal(t, "Medium", p.issue("WEB-4", "customFields { display }").Get("customFields.3.display").Str)
	p.do("updateCustomField", vars{"id": multi, "options": []vars{{"id": tag["b"], "name": "b"}, {"id": tag["a"], "name": "a"}, {"id": tag["c"], "name": "c"}}})
	assert.Equal(t, "mid high low empty", sorted(multi, "ASC"))
	p.Refused(fault.InUse, "updateCustomField", vars{"id": single, "options": []vars{{"id": size["M"], "name": "M"}}})
	p.Fails(fault.InvalidInput, listQuery, vars{"id": p.ID, "filter": vars{"customField": vars{"fieldId": text, "number": vars{"eq": 1}}}})
}

func TestAValueMustFitItsField(t *testing.T) {
	p := newProject(t)
	number, _ := p.field("Number", "NUMBER")
	size, _ := p.field("Size", "SINGLE_SELECT", "S")
	disabled := p.add("CustomField", "Off", vars{"type": "TEXT"})
	key := p.NewIssue("A", vars{"customFields": []vars{{"fieldId": number, "number": 1}}})
	for _, value := range []vars{
		{"fieldId": number}, {"fieldId": number, "text": "1"}, {"fieldId": number, "number": 1, "text": "1"},
		{"fieldId": size, "optionId": number}, {"fieldId": disabled, "text": "x"},
	} {
		refusal := p.Refused(fault.InvalidInput, "updateIssue", vars{"id": key, "patch": vars{"setCustomFields": []vars{value}}})
		assert.Equal(t, value["fieldId"], refusal.Get("extensions.fieldId").Str)
		assert.Contains(t, refusal.Get("extensions.field").Str, "input.patch.setCustomFields.0.")
	}
	assert.ErrorContains(t, p.sql("UPDATE custom_field_value SET value_text = 'x'"), "one_fitting_value")
	assert.ErrorContains(t, p.sql("UPDATE custom_field_value SET value_text = 'x', value_number = NULL"), "one_fitting_value")
}

func TestARequiredFieldBindsNewIssuesOnly(t *testing.T) {
	p := newProject(t)
	old := p.NewIssue("Old")
	note, _ := p.field("Note", "TEXT")
	p.do("updateCustomField", vars{"id": note, "required": true})
	assert.Equal(t, note, p.Refused(fault.InvalidInput, "createIssue", vars{"projectId": p.ID, "title": "x"}).Get("extensions.fieldId").Str)
	p.Refused(fault.InvalidInput, "createIssue", vars{"projectId": p.ID, "title": "x", "customFields": []vars{{"fieldId": note, "text": ""}}})
	p.do("moveIssue", vars{"id": old, "columnId": p.Columns["Done"], "patch": vars{"title": "Edited"}})
	p.patch(old, vars{"setCustomFields": []vars{{"fieldId": note, "text": "set"}}})
	p.Refused(fault.InvalidInput, "updateIssue", vars{"id": old, "patch": vars{"clearCustomFieldIds": []string{note}}})
}

func TestADisabledFieldHidesItsValuesAndKeepsThem(t *testing.T) {
	p := newProject(t)
	tags, tag := p.field("Tags", "MULTI_SELECT", "a", "b", "c")
	key := p.NewIssue("A", vars{"customFields": []vars{{"fieldId": tags, "optionIds": []string{tag["a"], tag["b"]}}}})
	p.patch(key, vars{"setCustomFields": []vars{{"fieldId": tags, "optionIds": []string{tag["c"], tag["b"]}}}})
	assert.Equal(t, []string{"CREATED :  > ", "FIELD_CHANGED Tags: a > ", "FIELD_CHANGED Tags:  > c"}, p.history(key))
	for _, enabled := range []bool{false, true} {
		p.do("setCustomFieldEnabled", vars{"projectId": p.ID, "fieldId": tags, "enabled": enabled})
		assert.Equal(t, enabled, p.issue(key, "customFields { display }").Get("customFields.0.display").Str == "b, c")
		assert.Equal(t, enabled, len(p.titles(vars{"customField": vars{"fieldId": tags, "option": in(tag["b"])}})) == 1)
	}
	p.Refused(fault.InUse, "deleteCustomField", vars{"id": tags})
	p.do("deleteCustomField", vars{"id": tags, "deleteValues": true})
	assert.JSONEq(t, `{"customFields":[],"project":{"customFields":[]}}`, p.issue(key, "customFields { id } project { customFields { id } }").Raw)
}
