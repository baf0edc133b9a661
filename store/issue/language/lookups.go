package language

import (
	"fmt"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
	"github.com/docket/docket/store/user"
)

// People and issues are too many to cache, so they are looked up in the database.
var (
	issues = lookedUp("issue", loadIssues)
	people = func() *referent {
		r := lookedUp("user", loadPeople)
		r.keywords = []string{user.Me}
		bySubject := r.identify
		r.identify = func(v *vocabulary, name string) []store.ID {
			if ids := bySubject(v, name); ids != nil {
				return ids
			}
			found := searchPeople(v, name)
			found = append(store.Called(found, func(u *user.User) string { return u.Name }, name),
				store.Called(found, func(u *user.User) string { return store.Deref(u.Email) }, name)...)
			return store.Map(found, func(u *user.User) store.ID { return u.ID })
		}
		r.suggest = func(v *vocabulary, unknown string) []string {
			return store.Map(searchPeople(v, fmt.Sprintf("%.2s", unknown)), func(u *user.User) string { return u.Name })
		}
		return r
	}()
)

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

func loadPeople(v *vocabulary, refs []string) []entry {
	directory, err := user.ReadDirectory(v.ctx, v.tx, refs)
	v.Fail(err)
	return store.Map(refs, func(ref string) entry {
		if u, _ := directory.Find("", ref); u != nil && user.Visible(v.tx, u.ID) {
			return entry{store.Entry{ID: u.ID}, u.Subject}
		}
		return entry{}
	})
}

// searchPeople returns the first people whose name or email holds a text.
func searchPeople(v *vocabulary, text string) []*user.User {
	listing, err := user.List(v.tx, &text, store.PageArgs{First: new(store.MaxPageSize)})
	if err != nil || !v.mayLookUp() {
		return nil // The text is too long for a name.
	}
	pages, err := listing.Pages(v.ctx)
	v.Fail(err)
	return store.First(pages).Items
}
