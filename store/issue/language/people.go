package language

import (
	"context"
	"fmt"
	"strings"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/textkey"
	"github.com/docket/docket/store/user"
)

// A person is named by id or subject, or failing that by full name or email address.
var people = func() *referent {
	r := lookedUp("user", loadPeople)
	r.keywords = []string{user.Me}
	bySubject := r.identify
	r.identify = func(v *vocabulary, name string) []store.ID {
		if ids := bySubject(v, name); ids != nil {
			return ids
		}
		return v.namesakes[store.Fold(strings.TrimSpace(name))]
	}
	r.suggest = func(v *vocabulary, unknown string) []string {
		return store.Map(searchPeople(v, fmt.Sprintf("%.2s", unknown)), func(u *user.User) string { return u.Name })
	}
	return r
}()

// People returns the ids that the list of people in an input field means. It takes one statement, and a second where there are names.
// An unknown id or subject means nobody, and an unknown name or email address is refused.
func People(ctx context.Context, tx *store.Tx, at string, refs []string) (ids []store.ID, err error) {
	v := newVocabulary(ctx, tx, store.ID{})
	people.load(v, refs)
	for _, val := range refValues(at, refs) {
		found := people.identify(v, val.text)
		if ids = append(ids, found...); found == nil && val.isPlainlyName() && val.text != user.Me {
			v.refuseName(people, val)
		}
	}
	return ids, v.Err
}

func loadPeople(v *vocabulary, refs []string) []entry {
	directory, err := user.ReadDirectory(v.ctx, v.tx, refs)
	v.Fail(err)
	var names []string
	found := store.Map(refs, func(ref string) entry {
		if u, _ := directory.Find("", ref); u != nil && user.Visible(v.tx, u.ID) {
			return entry{store.Entry{ID: u.ID}, u.Subject}
		}
		if !isID(ref) {
			names = append(names, strings.TrimSpace(ref))
		}
		return entry{}
	})
	loadNamesakes(v, store.Filter(store.Map(names, textkey.Match), func(key string) bool { return key != "" }))
	return found
}

// loadNamesakes notes the people whose name or email address is searched as one of some keys.
func loadNamesakes(v *vocabulary, keys []string) {
	if len(keys) == 0 || v.Err != nil {
		return
	}
	found, err := store.All[user.User](v.ctx, v.tx, store.Select[user.User]().
		Where("string_to_array(folded, ?) && ?::text[]", textkey.Joint, store.Bind(keys)).Order("name_key", "id"))
	v.Fail(err)
	for _, u := range found {
		for _, name := range store.Map([]string{u.Name, store.Deref(u.Email)}, store.Fold) {
			if name != "" && user.Visible(v.tx, u.ID) {
				v.namesakes[name] = store.Unique(append(v.namesakes[name], u.ID))
			}
		}
	}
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
