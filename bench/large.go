package main

import (
	"context"
	"fmt"
	"time"

	"github.com/docket/docket/bench/load"
	"github.com/docket/docket/bench/report"
	"github.com/docket/docket/bench/seed"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
)

// upgrades time the migration of data that the first release wrote. Later scenarios use what they leave.
func upgrades() []scenario {
	upgrade := func(size int, data dataset) scenario {
		return scenario{fmt.Sprint("upgrade/", size), func(ctx context.Context, r *rig) ([]report.Result, error) {
			result := report.Result{Name: r.scenario, Sides: make([]report.Side, 1)}
			if _, err := r.upgraded(ctx, today, data, &result.Sides[0]); err != nil {
				return nil, err
			}
			result.Judge(boundedMemory...)
			return []report.Result{result}, nil
		}}
	}
	return []scenario{upgrade(big.size, usual), upgrade(huge.size, hugeAlone)}
}

// largeChanges each change every issue of a project, in one mutation.
func largeChanges() (all []scenario) {
	for _, size := range []int{big.size, huge.size} {
		all = append(all, largeChange("merge-label", size, mergeLabel), largeChange("replace-status", size, replaceStatus), largeChange("map-option", size, mapOption))
	}
	return all
}

func largeChange(name string, size int, prepare func(context.Context, *stage) (job, error)) scenario {
	return scenario{fmt.Sprintf("bulk/%s-%d", name, size), func(ctx context.Context, r *rig) ([]report.Result, error) {
		result, err := strain{data: crowded(size), limit: 20 * time.Minute, prepare: prepare}.sides(ctx, r)
		if err != nil {
			return nil, err
		}
		done := report.Tally(map[string]int{answered: 1})
		switch {
		case result.Sides[0].Strain.Outcome != done:
			return nil, fmt.Errorf("after %.1f s: %s", 1/result.Sides[0].Rate(), result.Sides[0].Strain.Outcome)
		case result.Sides[len(result.Sides)-1].Strain.Outcome == done:
			r.judge(&result, boundedMemory...)
		default: // The time of a refusal is nothing to keep up with.
			result.Judge(boundedMemory...)
		}
		return []report.Result{result}, nil
	}}
}

func (s *stage) deleteUniformLabel(input object) job {
	input["id"] = s.target.Space.Labels.Get(seed.UniformLabel).ID
	return s.burst(access.Admin, 1, load.GraphQL(`mutation ($input: DeleteLabelInput!) { deleteLabel(input: $input) { deletedId } }`, object{"input": input}))
}

func mergeLabel(_ context.Context, s *stage) (job, error) {
	return s.deleteUniformLabel(object{"replacementId": s.target.Space.Labels.Get("upload").ID}), nil
}

func replaceStatus(_ context.Context, s *stage) (job, error) {
	statuses := s.target.Space.Statuses
	return s.burst(access.Admin, 1, load.GraphQL(deleteStatus, object{"id": statuses.Get(seed.UniformStatus).ID, "with": statuses.Get("Done").ID})), nil
}

func mapOption(_ context.Context, s *stage) (job, error) {
	field := s.target.Space.CustomFields.Get(seed.UniformField)
	kept := store.Filter(field.Options, func(option seed.Named) bool { return option.Name != seed.UniformOption })
	return s.burst(access.Admin, 1, load.GraphQL(`mutation ($input: UpdateCustomFieldInput!) { updateCustomField(input: $input) { customField { id } } }`,
		object{"input": object{
			"id":             field.ID,
			"options":        store.Map(kept, func(option seed.Named) object { return object{"id": option.ID, "name": option.Name} }),
			"optionMappings": object{"fromId": field.Options.Get(seed.UniformOption).ID, "toId": kept[0].ID},
		}})), nil
}
