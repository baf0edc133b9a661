package importer

import (
	"cmp"
	"context"
	"strings"

	"github.com/docket/docket/importer/issuecsv"
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/comment"
	"github.com/docket/docket/store/field"
	"github.com/docket/docket/store/imported"
	"github.com/docket/docket/store/issue"
)

// maxBatchBytes keeps a batch of long issues from holding the project's lock much longer than one of short ones.
const maxBatchBytes = 256 << 10

// addIssues adds the queued rows in their order, which makes it their order in the project.
func (j *job) addIssues(ctx context.Context) error {
	for done := 0; done < len(j.queue); {
		var records []*issuecsv.Record
		for size := int64(0); done < len(j.queue) && len(records) < store.MaxBatch && size < maxBatchBytes; done++ {
			e := j.queue[done]
			record, err := j.spool.get(e.at)
			if err != nil {
				return err
			}
			if record.Number != e.number {
				record.Number = 0
				record.Values = append(record.Values, issuecsv.Value{Field: formerKey, Texts: []string{record.Key}})
			}
			records, size = append(records, record), size+e.at.size
		}
		added, err := store.Write(ctx, j.db, j.actor, func(tx *store.Tx) ([]*issuecsv.Record, error) { return j.addBatch(ctx, tx, records) })
		if err != nil {
			return err
		}
		j.report.Issues += len(added)
		j.report.Skipped += len(records) - len(added)
		for _, record := range added {
			j.report.Comments += len(record.Comments)
		}
		j.progress("Adding issues", done, len(j.queue))
		if err := j.analyzeOnGrowth(ctx, j.report.Issues-len(added), j.report.Issues); err != nil {
			return err
		}
	}
	return nil
}

// addBatch returns the records that it added. It asks again which are new, because another import may run beside this one.
func (j *job) addBatch(ctx context.Context, tx *store.Tx, batch []*issuecsv.Record) ([]*issuecsv.Record, error) {
	imported.InBulk(tx)
	if err := tx.LockProjects(ctx, j.projectID); err != nil {
		return nil, err
	}
	known, err := j.known(ctx, tx, batch)
	if err != nil {
		return nil, err
	}
	var records []*issuecsv.Record
	for n, record := range batch {
		if !known[n] {
			records = append(records, record)
		}
	}
	issues, err := issue.CreateMany(ctx, tx, issue.CreateManyInput{Issues: store.Map(records, j.inputOf)})
	if err != nil {
		return nil, err
	}

	var comments []*comment.Comment
	var entries []*imported.Issue
	var relations []imported.Relation
	for n, r := range records {
		i := issues[n]
		for _, c := range r.Comments {
			comments = append(comments, &comment.Comment{
				ID: store.NewID(), IssueID: i.ID, AuthorID: j.found.people[c.Author.Subject], Body: c.Body,
				CreatedAt: cmp.Or(c.Created, i.CreatedAt), EditedAt: orNil(c.Edited),
			})
		}
		entries = append(entries, &imported.Issue{ProjectID: j.projectID, Ref: r.Ref(), SourceID: r.ID, IssueID: i.ID, Number: i.Number})
		relations = append(relations, j.relationsOf(r)...)
	}
	comment.Import(tx, j.projectID, comments...)
	store.Insert(tx, entries...)
	imported.Expect(tx, j.projectID, relations)
	return records, nil
}

func (j *job) inputOf(r *issuecsv.Record) *issue.CreateInput {
	in := &issue.CreateInput{
		ProjectID:   j.projectID.String(),
		Title:       r.Title,
		Description: orNil(r.Description),
		TypeID:      reference(j.found.types.get(r.Type)),
		StatusID:    reference(store.Deref(j.found.statuses.get(r.Status)).ID),
		Priority:    new(issue.Priority),
		AssigneeID:  reference(j.found.people[r.Assignee.Subject]),
		LabelIDs:    store.Map(r.Labels, func(name string) string { return j.found.labels.get(name).String() }),
		StartDate:   orNil(store.Date(r.Start)),
		DueDate:     orNil(store.Date(r.Due)),
		Estimate:    r.Estimate,
		SprintID:    reference(j.found.sprints[keyOfSprint(r.Sprint)]),
		Origin: &issue.Origin{
			Number: r.Number, ReporterID: j.found.people[r.Reporter.Subject], CreatedAt: cmp.Or(r.Created, r.Updated), UpdatedAt: r.Updated,
			Imported: true, StartedAt: orNil(r.StartedAt), CompletedAt: orNil(r.CompletedAt),
		},
	}
	for p := issue.NoPriority; p <= issue.Urgent; p++ {
		if p.Name() == r.Priority {
			*in.Priority = p
		}
	}
	// The file may have a "Former key" of its own, which is the older one.
	set := map[store.ID]bool{}
	for _, v := range r.Values {
		if f := j.found.fields.get(v.Name); !set[f.ID] {
			set[f.ID], in.CustomFields = true, append(in.CustomFields, j.valueOf(f, v))
		}
	}
	return in
}

func (j *job) valueOf(f target, v issuecsv.Value) *field.Input {
	in := &field.Input{FieldID: f.ID.String()}
	switch f.Type {
	case catalog.NumberField:
		in.Number = &v.Number
	case catalog.DateField:
		in.Date = new(store.Date(v.Texts[0]))
	case catalog.SingleSelectField:
		in.OptionID = reference(f.options.get(v.Texts[0]))
	case catalog.MultiSelectField:
		in.OptionIDs = store.Map(v.Texts, func(name string) string { return f.options.get(name).String() })
	case catalog.UserField:
		in.UserID = reference(j.found.people[v.Person.Subject])
	default:
		in.Text = new(strings.Join(v.Texts, ", "))
	}
	return in
}

// reference returns nil for the zero id.
func reference(id store.ID) *string {
	if id.IsZero() {
		return nil
	}
	return new(id.String())
}
