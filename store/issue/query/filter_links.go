package query

import (
	"github.com/docket/docket/store"
	"github.com/docket/docket/store/catalog"
	"github.com/docket/docket/store/issue"
)

// rareRelatives is rareMatches for a condition that takes several look-ups for each issue, and so is slow in a list's own order.
const rareRelatives = 5000

// related returns the term for a condition on other rows, given its test for the issue i and a query for the ids of all matches.
func (c *compiler) related(test, matches store.Query) term {
	switch {
	case c.farEnd:
		// Found once. Tested for each issue, nested conditions would follow every path through the links.
		return term{Query: store.SQL("(i.id IN (?)) IS TRUE", matches)}
	case !c.wide || c.Err != nil:
		return term{Query: test}
	}
	return c.lookUp(test, matches, rareRelatives)
}

// lookUp returns a term with the ids that a query finds where they are at most some, and otherwise with the test for the issue i.
func (c *compiler) lookUp(test, matches store.Query, most int) term {
	ids, err := store.Values[store.ID](c.ctx, c.tx, store.PlanEachTime(store.SQL("? LIMIT ?", matches, most+1)))
	if c.Fail(err); len(ids) <= most {
		return listed(ids)
	}
	return term{Query: test, ids: store.SQL("ARRAY(?)", matches)}
}

// linksOf returns the condition that the link l can be of an issue in the list. Links name their space, but no project.
func (c *compiler) linksOf() store.Query {
	if !c.wide {
		return store.SQL("true")
	}
	return store.SQL("l.space_id = ANY (ARRAY(SELECT DISTINCT space_id FROM project WHERE id = ANY(?)))", c.projects)
}

func (c *compiler) link(at string, f *issue.LinkFilter, depth int) term {
	ofType := store.SQL("true")
	if given := f.Type; given != nil {
		conditions := emptiness(given.IsEmpty, ofType, "")
		if given.In != nil {
			conditions = append(conditions, among("l.type_id", c.resolve(at+".type", given, plainIDs)))
		}
		ofType = join(conditions, "AND")
	}
	outward := store.SQL("SELECT source_id AS near, target_id AS far, type_id, space_id FROM stored_link")
	inward := store.SQL("SELECT target_id AS near, source_id AS far, type_id, space_id FROM stored_link")
	ends := map[issue.LinkDirection]store.Query{
		issue.Outward: outward, issue.Inward: inward, "": store.SQL("? UNION ALL ?", outward, inward),
	}[store.Deref(f.Direction)]

	// The other end may be in any project, and what its filter names does not open an archive.
	far := &compiler{Check: c.Check, ctx: c.ctx, tx: c.tx, parts: c.parts, farEnd: true}
	var passes []store.Query
	if f.Issue != nil {
		passes = far.filter(at+".issue", f.Issue, depth+1)
	}
	c.Check, c.parts = far.Check, far.parts

	found := store.SQL("SELECT l.near FROM (?) AS l WHERE ? AND EXISTS (SELECT FROM issue AS i WHERE i.id = l.far AND ?)", ends, ofType, join(passes, "AND"))
	test := store.SQL("(i.deleted_at IS NULL AND EXISTS (? AND l.near = i.id OFFSET 0))", found)
	if passes == nil {
		// Reading the trash once is quicker than looking up every other end.
		found = store.SQL(`SELECT l.near FROM (?) AS l WHERE ? AND NOT EXISTS (
			SELECT FROM stored_issue WHERE id = l.far AND project_id = ANY (ARRAY(SELECT id FROM project)) AND deleted_at IS NOT NULL)`, ends, ofType)
	}
	return c.related(test, store.SQL("? AND ?", found, c.linksOf()))
}

func (c *compiler) blocked(wanted bool) store.Query {
	types := catalog.LinkTypes.ReadChecked(c.ctx, c.tx, &c.Check)
	if c.Err != nil {
		return store.SQL("false")
	}
	// The types are spelled out so that the planner can tell how many links they have.
	blocking := store.Map(store.Filter(types.All(), func(t *catalog.LinkType) bool { return t.Blocking }), store.IDOf)
	t := c.related(issue.IsBlocked, store.SQL("SELECT target_id FROM stored_link AS l WHERE l.type_id = ANY(?) AND ? AND ?", blocking, c.linksOf(), issue.Blocks))
	if wanted {
		return t
	}
	return term{Query: store.SQL("NOT (?)", t.Query), except: t.ids}
}
