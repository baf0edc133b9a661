package language

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/fault"
)

// vocabulary is the names that an actor may use. It keeps the first fault, after which it finds nothing.
type vocabulary struct {
	store.Check
	ctx context.Context
	tx  *store.Tx
	// space, unless it is zero, is the only one whose names count.
	space store.ID
	// inComments is set where words match comments too.
	inComments bool

	// loaded holds the people and issues that have been looked up, by every text that names them.
	loaded map[reference]entry
	// namesakes holds the people that have been looked up, by folded name and email address.
	namesakes map[string][]store.ID
	// options holds the referent of each select field's options.
	options map[store.ID]*referent
	lookups int
	pieces  pieces
	clock   time.Time
}

type reference struct {
	to   *referent
	text string
}

// entry is a person or an issue. Its id is zero where there is none.
type entry struct {
	store.Entry
	name string
}

func newVocabulary(ctx context.Context, tx *store.Tx, space store.ID) *vocabulary {
	return &vocabulary{
		ctx: ctx, tx: tx, space: space,
		loaded: map[reference]entry{}, namesakes: map[string][]store.ID{}, options: map[store.ID]*referent{},
	}
}

// now returns one instant for the whole query, in the actor's zone.
func (v *vocabulary) now() time.Time {
	if v.clock.IsZero() {
		v.clock = time.Now().In(v.tx.Actor.Location())
	}
	return v.clock
}

func (v *vocabulary) covers(space store.ID) bool { return v.space.IsZero() || v.space == space }

const maxLookups = 200

// mayLookUp counts a look-up in the database, and reports whether it may go ahead.
func (v *vocabulary) mayLookUp() bool {
	if v.lookups++; v.lookups > maxLookups {
		v.Fail(fault.New(fault.LimitExceeded, "A filter may look up people and issues %d times.", maxLookups).At("filter"))
	}
	return v.Err == nil
}

func (v *vocabulary) parse(at, query string) *node {
	tree, err := parse(source{at: at, query: query}, &v.pieces, func(name string) bool { return len(customFields.identify(v, name)) > 0 })
	v.Fail(err)
	return tree
}

const maxSuggestions = 3

// unknown refuses a value, and suggests the nearest of some names.
func (v *vocabulary) unknown(val value, noun string, names []string) {
	if v.Err != nil {
		return
	}
	typed := store.Fold(fmt.Sprintf("%.80s", val.text))
	distances := map[string]int{}
	for _, name := range names {
		distances[name] = distance(typed, store.Fold(name))
	}
	nearest := append([]string{}, store.Unique(names)...)
	slices.SortStableFunc(nearest, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	nearest = nearest[:min(len(nearest), maxSuggestions)]
	advice := ""
	if len(nearest) > 0 {
		advice = " The nearest: " + strings.Join(store.Map(nearest, strconv.Quote), ", ") + "."
	}
	v.Fail(val.refuse(fmt.Sprintf("There is no %s %.80q", noun, val.comparison+val.text), advice).With("suggestions", nearest))
}

// distance counts the slips between what was typed and a name, of which people often type only a part.
func distance(typed, name string) int {
	if strings.Contains(name, typed) {
		return 0
	}
	start := fmt.Sprintf("%.*s", utf8.RuneCountInString(typed), name)
	return min(levenshtein.ComputeDistance(typed, name), levenshtein.ComputeDistance(typed, start)+1)
}
