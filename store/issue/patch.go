package issue

import (
	"github.com/99designs/gqlgen/graphql"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/textkey"
)

// Patch holds what is to change in an issue. An omitted field stays as it is, and a nil one is cleared.
type Patch struct {
	Title               graphql.Omittable[*string]
	Description         graphql.Omittable[*string]
	TypeID              graphql.Omittable[*string]
	StatusID            graphql.Omittable[*string]
	Priority            graphql.Omittable[*Priority]
	AssigneeID          graphql.Omittable[*string]
	AddLabelIDs         []string
	RemoveLabelIDs      []string
	StartDate           graphql.Omittable[*store.Date]
	DueDate             graphql.Omittable[*store.Date]
	Estimate            graphql.Omittable[*float64]
	SprintID            graphql.Omittable[*string]
	ParentID            graphql.Omittable[*string]
	SetCustomFields     []*field.Input
	ClearCustomFieldIDs []string
}

func (p *Patch) touchesText() bool   { return p.Title.IsSet() || p.Description.IsSet() }
func (p *Patch) touchesFields() bool { return len(p.SetCustomFields)+len(p.ClearCustomFieldIDs) > 0 }

// keyGrowth returns how much longer than the patch's long texts their search keys are.
func (p *Patch) keyGrowth() int {
	bytes := textkey.Growth(store.Deref(p.Description.Value()))
	for _, in := range p.SetCustomFields {
		bytes += textkey.Growth(store.Deref(in.Text))
	}
	return bytes
}

// apply changes a draft as its patch says.
func (e *editor) apply(d *draft) error {
	for _, f := range Fields {
		if f.Type.patch == nil {
			continue
		}
		if err := f.Type.patch(e, d, f); err != nil {
			return err
		}
	}
	return nil
}
