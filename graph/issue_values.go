package graph

import (
	"context"

	"github.com/docket/docket/graph/loader"
	"github.com/docket/docket/graph/model"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/project"
)

func (issueResolver) CustomFields(ctx context.Context, issues []*issue.Issue) ([][]model.CustomFieldValue, error) {
	var check store.Check
	stored, err := loader.For(ctx).Values.Load(ctx, store.Map(issues, issue.IDOf))
	check.Fail(err)
	projects, err := one(ctx, project.Projects, issues, func(i *issue.Issue) store.ID { return i.ProjectID })
	check.Fail(err)
	fields := catalog.CustomFields.ReadChecked(ctx, reader(ctx), &check)
	if check.Err != nil {
		return nil, check.Err
	}

	values := make([][]model.CustomFieldValue, len(issues))
	var personal []*model.UserValue
	for n, i := range issues {
		values[n] = make([]model.CustomFieldValue, 0, len(stored[n]))
		for _, v := range stored[n] {
			if projects[n].HasField(v.FieldID) {
				value := model.ValueOf(i.ID, fields.Get(v.FieldID), v)
				if ofUser, ok := value.(*model.UserValue); ok {
					personal = append(personal, ofUser)
				}
				values[n] = append(values[n], value)
			}
		}
	}
	// A value's display is its person's name, so they are loaded whatever is selected.
	users, err := people(ctx, personal, (*model.UserValue).UserID)
	for n, u := range users {
		personal[n].User = u
	}
	return values, err
}
