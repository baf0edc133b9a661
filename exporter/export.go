// Package exporter writes a project to a CSV file that package importer reads back.
package exporter

import (
	"context"
	"io"
	"slices"

	"github.com/docket/docket/importer/issuecsv"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/access"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/link"
	"github.com/docket/docket/store/project"
	"github.com/docket/docket/store/sprint"
	"github.com/docket/docket/store/user"
)

// exporter turns one project's issues into records.
type exporter struct {
	tx        *store.Tx
	project   *project.Project
	types     store.Set[catalog.IssueType]
	statuses  store.Set[catalog.Status]
	labels    store.Set[catalog.Label]
	linkTypes store.Set[catalog.LinkType]
	fields    store.Set[catalog.CustomField]
	sprints   store.Set[sprint.Sprint]
	people    map[store.ID]issuecsv.Person
}

// Export writes a project's issues, but for those in the trash, in rank order and as of one instant.
func Export(ctx context.Context, db *store.DB, tenant, projectKey string, dst io.Writer) error {
	tx := db.Reader(access.System(tenant))
	defer tx.Close(ctx)
	e, err := newExporter(ctx, tx, projectKey)
	if err != nil {
		return err
	}
	linkTypes, err := store.Values[store.ID](ctx, tx, store.PlanEachTime(store.SQL(`SELECT id FROM link_type t WHERE space_id = ? AND EXISTS (
			SELECT FROM stored_link l, LATERAL (SELECT project_id FROM issue WHERE id IN (source_id, target_id) OFFSET 0) AS i
			WHERE l.type_id = t.id AND i.project_id = ?)
		ORDER BY name`, e.project.SpaceID, e.project.ID)))
	if err != nil {
		return err
	}
	w, err := issuecsv.NewWriter(dst, store.Map(e.fields.GetAll(e.project.CustomFieldIDs), fieldOf), store.Map(e.linkTypes.GetAll(linkTypes), linkTypeOf))
	if err != nil {
		return err
	}
	for after := ""; ; {
		issues, err := store.All[issue.Issue](ctx, tx, store.Select[issue.Issue]().
			Where("project_id = ? AND rank > ?", e.project.ID, after).Order("rank").Limit(store.MaxPageSize))
		if err != nil {
			return err
		}
		if len(issues) == 0 {
			return w.Flush()
		}
		if err := e.writePage(ctx, w, issues); err != nil {
			return err
		}
		after = issues[len(issues)-1].Rank
	}
}

func newExporter(ctx context.Context, tx *store.Tx, projectKey string) (*exporter, error) {
	var check store.Check
	p, err := project.Projects.Find(ctx, tx, "project", projectKey)
	check.Fail(err)
	users, err := store.All[user.User](ctx, tx, store.Select[user.User]())
	check.Fail(err)
	e := &exporter{
		tx: tx, project: p, people: map[store.ID]issuecsv.Person{},
		types:     catalog.IssueTypes.ReadChecked(ctx, tx, &check),
		statuses:  catalog.Statuses.ReadChecked(ctx, tx, &check),
		labels:    catalog.Labels.ReadChecked(ctx, tx, &check),
		linkTypes: catalog.LinkTypes.ReadChecked(ctx, tx, &check),
		fields:    catalog.CustomFields.ReadChecked(ctx, tx, &check),
		sprints:   sprint.Sprints.ReadChecked(ctx, tx, &check),
	}
	for _, u := range users {
		e.people[u.ID] = issuecsv.Person{Subject: u.Subject, Name: u.Name, Email: store.Deref(u.Email)}
	}
	return e, check.Err
}

func (e *exporter) writePage(ctx context.Context, w *issuecsv.Writer, issues []*issue.Issue) error {
	var check store.Check
	ids := store.Map(issues, issue.IDOf)
	descriptions, err := issue.Descriptions(ctx, e.tx, ids)
	check.Fail(err)
	values, err := field.Load(ctx, e.tx, ids)
	check.Fail(err)
	comments, err := store.Related[comment.Comment](ctx, e.tx, ids, store.Select[comment.Comment]().Where("issue_id = owner.id").Order("created_at", "id"))
	check.Fail(err)
	links, err := link.Load(ctx, e.tx, ids)
	check.Fail(err)
	relatives, err := store.ByID[issue.Issue](ctx, e.tx, store.Unique(slices.Concat(
		store.Map(issues, func(i *issue.Issue) store.ID { return i.ParentID }),
		store.Map(slices.Concat(links...), func(end *link.End) store.ID { return end.OtherID }))))
	if check.Fail(err); check.Err != nil {
		return check.Err
	}
	keys := map[store.ID]string{}
	for _, relative := range relatives {
		if relative != nil {
			keys[relative.ID] = relative.Key
		}
	}

	for n, i := range issues {
		r := e.recordOf(i)
		r.Description, r.Parent = store.Deref(descriptions[n]), keys[i.ParentID]
		r.Values = store.Map(values[n], e.valueOf)
		r.Comments = store.Map(comments[n], func(c *comment.Comment) issuecsv.Comment {
			return issuecsv.Comment{Author: e.people[c.AuthorID], Created: c.CreatedAt.UTC(), Edited: store.Deref(c.EditedAt).UTC(), Body: c.Body}
		})
		r.Links = store.Map(links[n], func(end *link.End) issuecsv.Link {
			return issuecsv.Link{Type: e.linkTypes.Get(end.TypeID).Name, Inward: end.Direction == issue.Inward, Other: keys[end.OtherID]}
		})
		if err := w.Write(r); err != nil {
			return err
		}
	}
	return nil
}

func (e *exporter) recordOf(i *issue.Issue) *issuecsv.Record {
	status, s := e.statuses.Get(i.StatusID), store.Deref(e.sprints.Get(i.SprintID))
	return &issuecsv.Record{
		Key: i.Key, ID: i.ID.String(), Project: e.project.Name, Title: i.Title,
		Type: e.types.Get(i.TypeID).Name, Status: status.Name, Category: string(status.Category), Priority: i.Priority.Name(),
		Assignee: e.people[i.AssigneeID], Reporter: e.people[i.ReporterID],
		Labels: store.Map(e.labels.GetAll(i.LabelIDs), catalog.NameOf),
		Due:    string(store.Deref(i.DueDate)), Estimate: i.Estimate, Created: i.CreatedAt, Updated: i.UpdatedAt,
		Start: string(store.Deref(i.StartDate)), StartedAt: store.Deref(i.StartedAt), CompletedAt: store.Deref(i.CompletedAt),
		Sprint: issuecsv.Sprint{
			Name: s.Name, Goal: store.Deref(s.Goal), State: string(s.State),
			Start: string(store.Deref(s.StartDate)), End: string(store.Deref(s.EndDate)),
		},
	}
}

func fieldOf(def *catalog.CustomField) issuecsv.Field {
	return issuecsv.Field{Name: def.Name, Kind: issuecsv.Kind(def.Type)}
}

func linkTypeOf(t *catalog.LinkType) issuecsv.LinkType {
	return issuecsv.LinkType{Name: t.Name, Outward: t.Outward, Inward: t.Inward}
}

func (e *exporter) valueOf(stored *field.Value) issuecsv.Value {
	def := e.fields.Get(stored.FieldID)
	v := issuecsv.Value{Field: fieldOf(def), Texts: []string{stored.Plain()}, Number: store.Deref(stored.ValueNumber)}
	if choices := stored.Choices(def.Type); def.Type == catalog.UserField {
		v.Person = e.people[choices[0]]
	} else if def.Type.HasOptions() {
		v.Texts = store.Map(def.OptionsOf(choices), func(o *catalog.Option) string { return o.Name })
	}
	return v
}
