package query

import (
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/issue"
)

// textOrKey compiles a word that may be an issue's key or number. The term keeps what an index knows of the text.
func (c *compiler) textOrKey(at string, word *string) []store.Query {
	if word == nil {
		return nil
	}
	text, projects := c.text(at, word), c.projects
	if projects == nil {
		everywhere, err := Everywhere(c.ctx, c.tx)
		c.Fail(err)
		projects = everywhere.Projects()
	}
	if c.Err != nil {
		return nil
	}
	ids, err := issue.IdentifiedBy(c.ctx, c.tx, *word, projects)
	if c.Fail(err); len(ids) == 0 {
		return text
	}
	either := term{Query: join([]store.Query{listed(ids), join(text, "AND")}, "OR")}
	if t := termOf(store.First(text)); t.ids != nil {
		either.ids, either.few = store.SQL("(?::uuid[] || ?::uuid[])", ids, t.ids), t.few
	}
	return []store.Query{either}
}
