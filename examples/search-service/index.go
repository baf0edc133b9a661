package main

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"strings"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/mapping"
	"github.com/blevesearch/bleve/v2/search/query"
)

// index holds one Bleve document for each issue, its comments included.
type index struct {
	bleve bleve.Index
}

func openIndex(dir string) (*index, error) {
	// Without a timeout, a second service on the same folder would wait for its lock for ever.
	opened, err := bleve.OpenUsing(dir, map[string]any{"bolt_timeout": "2s"})
	if errors.Is(err, bleve.ErrorIndexPathDoesNotExist) {
		opened, err = bleve.New(dir, indexMapping())
	}
	return &index{opened}, err
}

func indexMapping() mapping.IndexMapping {
	exact := &mapping.FieldMapping{Type: "text", Analyzer: "keyword", Index: true}
	prose := &mapping.FieldMapping{Type: "text", Analyzer: en.AnalyzerName, Index: true}
	stored := &mapping.FieldMapping{Type: "text", Analyzer: "keyword", Store: true}

	m := bleve.NewIndexMapping()
	m.DefaultMapping = bleve.NewDocumentStaticMapping()
	for name, field := range map[string]*mapping.FieldMapping{
		"tenant": exact, "space": exact, "key": exact, "title": prose, "text": prose, "record": stored,
	} {
		m.DefaultMapping.AddFieldMappingsAt(name, field)
	}
	return m
}

// apply returns once the events are on disk.
func (x *index) apply(ctx context.Context, events []event) error {
	byIssue := map[string][]event{}
	for _, e := range events {
		// Clients may choose an issue's id, so it is unique only in its tenant.
		id := e.Tenant + "/" + e.IssueID
		byIssue[id] = append(byIssue[id], e)
	}
	batch := x.bleve.NewBatch()
	for id, events := range byIssue {
		r, err := x.load(ctx, id)
		if err != nil {
			return err
		}
		for _, e := range events {
			r.apply(e)
		}
		doc, err := document(r)
		if err != nil {
			return err
		}
		if err := batch.Index(id, doc); err != nil {
			return err
		}
	}
	return x.bleve.Batch(batch)
}

func (x *index) load(ctx context.Context, id string) (*record, error) {
	request := bleve.NewSearchRequest(bleve.NewDocIDQuery([]string{id}))
	request.Fields = []string{"record"}
	result, err := x.bleve.SearchInContext(ctx, request)
	r := &record{Comments: map[string]comment{}}
	if err != nil || len(result.Hits) == 0 {
		return r, err
	}
	stored, _ := result.Hits[0].Fields["record"].(string)
	return r, json.Unmarshal([]byte(stored), r)
}

// document has searchable fields only while the issue is known and not deleted.
func document(r *record) (map[string]any, error) {
	stored, err := json.Marshal(r)
	doc := map[string]any{"record": string(stored)}
	if issue := r.Issue; issue.Type == issueIndexEvent {
		text := []string{issue.Title, issue.Description}
		for _, c := range r.Comments {
			text = append(text, c.Body)
		}
		doc["tenant"], doc["space"], doc["key"] = issue.Tenant, issue.SpaceID, issue.Key
		doc["title"], doc["text"] = issue.Title, text
	}
	return doc, err
}

// search finds the issue with that key, and those that hold every word, and returns their ids.
func (x *index) search(ctx context.Context, r searchRequest) (ids []string, more bool, err error) {
	key := term("key", strings.ToUpper(r.Query))
	key.SetBoost(10)
	found := bleve.NewConjunctionQuery(
		term("tenant", r.Tenant),
		bleve.NewDisjunctionQuery(key, words("title", r.Query), words("text", r.Query)),
	)
	if !r.AllSpaces {
		if len(r.SpaceIDs) == 0 {
			return nil, false, nil
		}
		spaces := bleve.NewDisjunctionQuery()
		for _, id := range r.SpaceIDs {
			spaces.AddQuery(term("space", id))
		}
		found.AddQuery(spaces)
	}

	request := bleve.NewSearchRequestOptions(found, r.Limit, r.Offset, false)
	request.SortBy([]string{"-_score", "_id"})
	result, err := x.bleve.SearchInContext(ctx, request)
	if err != nil {
		return nil, false, err
	}
	for _, hit := range result.Hits {
		ids = append(ids, path.Base(hit.ID))
	}
	return ids, result.Total > uint64(r.Offset+r.Limit), nil
}

func term(field, value string) *query.TermQuery {
	q := bleve.NewTermQuery(value)
	q.SetField(field)
	return q
}

func words(field, text string) query.Query {
	q := bleve.NewMatchQuery(text)
	q.SetField(field)
	q.SetOperator(query.MatchQueryOperatorAnd)
	return q
}
