// Package query lists, counts and groups issues. It compiles a filter to SQL, and chooses the statement's shape itself
// where PostgreSQL's statistics cannot: they know nothing of a new project or label, and lag behind an import.
//
// One statement serves all the lists of a level, such as a board's columns. A [Scope] splits each list into parts, and a
// part is one range of an index: a project, or one status, sprint or parent in it.
//
// # A board with no filter, or with one that many issues pass
//
// Each part is read in index order until it has a page, and each column merges its parts (mergeParts):
//
//	SELECT list.n, page.* FROM unnest(...) AS list, LATERAL (
//	    SELECT i.* FROM unnest(...) AS part (project_id, key), LATERAL (
//	        SELECT * FROM issue AS i WHERE i.status_id = part.key AND i.project_id = part.project_id
//	            AND i.priority = ANY($1)                          -- {priority: [HIGH, URGENT]}
//	        ORDER BY i.rank LIMIT 51) AS i
//	    ORDER BY project_id, rank LIMIT 51) AS page
//
// Its totalCount reads no issue. Triggers keep the number of issues for each project, status and value in issue_count,
// which serves any filter with one such condition beside those on project and status (storedCount):
//
//	SELECT sum(issues) FROM issue_count AS i
//	WHERE i.project_id = part.project_id AND i.status_id = part.key AND i.facet = 'PRIORITY' AND i.value = ANY($1)
//
// # A rare label
//
// Reading in order would pass over most of the project. issue_count says that the label is the filter's rarest
// condition (findDriver), so the statement starts from its matches and sorts them (sortMatches):
//
//	SELECT * FROM (
//	    SELECT *, row_number() OVER (PARTITION BY list ORDER BY project_id, rank) AS place FROM ... (
//	        SELECT * FROM issue WHERE id = ANY(ARRAY(
//	            SELECT issue_id FROM issue_label WHERE label_id = $1 AND project_id = ANY($2)))   -- {label: {in: [...]}}
//	        OFFSET 0) AS i) AS i
//	WHERE place <= 51
//
// # A text
//
// A first statement asks the trigram index for up to 2,001 issues with all the filter's texts, through a function because
// LIKE cannot use an index under row-level security. With fewer, the condition becomes those ids, as for a rare label:
//
//	SELECT issues_with_text('{%login%,%slow%}', $1, 2001)   -- {query: "login slow"}
//	... WHERE i.id = ANY($2)
//
// A common text fills a page sooner in index order, with each issue's own text checked on the way:
//
//	... WHERE (SELECT folded LIKE ALL('{%the%}') FROM issue_text WHERE issue_id = i.id) ORDER BY i.rank LIMIT 51
//
// # Swimlanes
//
// Counting groups tells which parts hold each value, and how many issues. A group's own list is those parts, each with
// the value (Lanes). Short lists are found in one pass and sorted, and long ones are read in order as a board's are.
//
// # Keeping the planner on that path
//
// OFFSET 0 stops PostgreSQL from merging a subquery into the statement around it, and so fixes which side of a join looks
// the other up. IS TRUE or coalesce around a condition stops it from choosing an index for that condition.
package query
