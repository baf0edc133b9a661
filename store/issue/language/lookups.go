package language

import (
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

// Issues, like people, are too many to cache, so they are looked up in the database.
var issues = lookedUp("issue", loadIssues)

// lookedUp returns the referent of what load finds: an entry for each id, key or subject.
func lookedUp(noun string, load func(*vocabulary, []string) []entry) *referent {
	r := &referent{noun: noun, suggest: func(*vocabulary, string) []string { return nil }}
	get := func(v *vocabulary, text string) (entry, bool) {
		e := v.loaded[reference{r, text}]
		return e, !e.ID.IsZero() && (e.SpaceID.IsZero() || v.covers(e.SpaceID))
	}
	r.load = func(v *vocabulary, texts []string) {
		if len(texts) == 0 || !v.mayLookUp() {
			return
		}
		for i, e := range load(v, texts) {
			v.loaded[reference{r, texts[i]}], v.loaded[reference{r, e.name}] = e, e
		}
	}
	r.identify = func(v *vocabulary, text string) []store.ID {
		if e, ok := get(v, text); ok {
			return []store.ID{e.ID}
		}
		return nil
	}
	r.names = func(v *vocabulary, id store.ID) []string {
		if e, ok := get(v, id.String()); ok {
			return []string{e.name}
		}
		return nil
	}
	return r
}

func loadIssues(v *vocabulary, refs []string) []entry {
	ids, err := issue.IDs(v.ctx, v.tx, refs...)
	v.Fail(err)
	found, err := issue.LoadWithTrash(v.ctx, v.tx, ids)
	v.Fail(err)
	return store.Map(found, func(i *issue.Issue) entry {
		if i == nil {
			return entry{}
		}
		return entry{store.Entry{ID: i.ID, SpaceID: i.SpaceID}, i.Key}
	})
}
