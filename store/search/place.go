package search

import (
	"context"
	"sync"

	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue/query"
	"github.com/docket/docket/store/textkey"
)

// candidates are the only issues that a statement has to read, if they are few.
type candidates struct {
	ids []store.ID
	few bool
}

// A place is where the words of a search can be.
type place struct {
	// holds is the condition that the issue i has them all there.
	holds store.Query
	// ids selects such issues from a trigram index, for query.Rare.
	ids func(most *int) store.Query
	// rare returns those issues where they are few. It asks the index once.
	rare func() (candidates, error)
}

// in returns the place ready for use in a transaction.
func (p place) in(ctx context.Context, tx *store.Tx) *place {
	p.rare = sync.OnceValues(func() (c candidates, err error) {
		c.ids, c.few, err = query.Rare(ctx, tx, p.ids)
		return c, err
	})
	return &p
}

func inTitle(words query.Words, projects []store.ID) place {
	// The indexed text is the title, the joint and the description.
	patterns := store.Map(words.Patterns(), func(pattern string) string { return pattern + textkey.Joint + "%" })
	return place{
		// The sort key of a title in ASCII is its searched text too, which spares a look-up.
		holds: store.SQL(`CASE WHEN right(i.title_key, 1) = ? THEN (SELECT folded LIKE ALL(?) FROM issue_text WHERE issue_id = i.id)
			ELSE i.title_key LIKE ALL(?) END`, textkey.Collated, patterns, words.Patterns()),
		ids: func(most *int) store.Query {
			return store.SQL("SELECT issues_with_text(?, ?, ?)", patterns, projects, most)
		},
	}
}

// anywhere is the title with the description, or any one comment.
func anywhere(words query.Words, projects []store.ID) place {
	all := query.Anywhere(words)
	return place{holds: all.Condition(), ids: func(most *int) store.Query { return all.IDs(projects, most) }}
}
