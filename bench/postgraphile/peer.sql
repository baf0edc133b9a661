-- What PostGraphile serves: views of Docket's tables, and a function wherever Docket has a trick.
-- The views run as the caller, and the functions are plain SQL that PostgreSQL can inline.
DROP SCHEMA IF EXISTS peer CASCADE;
CREATE SCHEMA peer;
SET LOCAL search_path = peer, docket;

CREATE VIEW status WITH (security_invoker) AS SELECT id, name, category, color FROM docket.status;
CREATE VIEW issue_type WITH (security_invoker) AS SELECT id, name FROM docket.issue_type;
CREATE VIEW label WITH (security_invoker) AS SELECT id, name, color FROM docket.label;
CREATE VIEW person WITH (security_invoker) AS SELECT id, name, avatar_url FROM docket.person;
CREATE VIEW field WITH (security_invoker) AS SELECT id, name FROM docket.custom_field_definition;
CREATE VIEW board WITH (security_invoker) AS SELECT id, name FROM docket.board;
CREATE VIEW board_column WITH (security_invoker) AS SELECT id, board_id, project_id, name, position FROM docket.board_column;
CREATE VIEW issue WITH (security_invoker) AS
    SELECT id, project_id, key, number, title, title_key, rank::text, due_date, estimate, version, created_at, updated_at,
           status_id, type_id, assignee_id, reporter_id, sprint_id, parent_id, label_ids, priority AS urgency,
           (ARRAY['NONE', 'LOW', 'MEDIUM', 'HIGH', 'URGENT'])[priority + 1] AS priority
    FROM docket.issue;
CREATE VIEW field_value WITH (security_invoker) AS
    SELECT issue_id, field_id, CASE v.type
        WHEN 'TEXT' THEN value_text
        WHEN 'NUMBER' THEN value_number::text
        WHEN 'DATE' THEN value_date::text
        WHEN 'USER' THEN (SELECT name FROM docket.person WHERE id = value_text::uuid)
        -- The sort key holds the places of the options, three digits each.
        WHEN 'SINGLE_SELECT' THEN (SELECT options -> sort_key::integer ->> 'name' FROM custom_field_definition WHERE id = field_id)
        ELSE (SELECT string_agg(o ->> 'name', ', ') FROM custom_field_definition d, jsonb_array_elements(options) o
              WHERE d.id = field_id AND value_json ? (o ->> 'id'))
    END AS display FROM custom_field_value v;

COMMENT ON VIEW status IS '@primaryKey id';
COMMENT ON VIEW issue_type IS '@primaryKey id';
COMMENT ON VIEW person IS '@primaryKey id';
COMMENT ON VIEW field IS '@primaryKey id';
COMMENT ON VIEW board IS '@primaryKey id|@fieldName board';
COMMENT ON VIEW field_value IS '@primaryKey issue_id,field_id
@foreignKey (field_id) references peer.field (id)|@fieldName field
@foreignKey (issue_id) references peer.issue (id)|@foreignFieldName customFields';
COMMENT ON VIEW issue IS '@primaryKey id
@foreignKey (status_id) references peer.status (id)|@fieldName status
@foreignKey (type_id) references peer.issue_type (id)|@fieldName type
@foreignKey (assignee_id) references peer.person (id)|@fieldName assignee
@foreignKey (reporter_id) references peer.person (id)|@fieldName reporter';

CREATE FUNCTION board_columns(b board) RETURNS SETOF board_column LANGUAGE sql STABLE AS
    'SELECT * FROM peer.board_column WHERE board_id = b.id ORDER BY position';
CREATE FUNCTION issue_labels(i issue) RETURNS SETOF label LANGUAGE sql STABLE AS
    'SELECT * FROM peer.label WHERE id = ANY (i.label_ids) ORDER BY id';
CREATE FUNCTION issue_by_key(wanted text) RETURNS issue LANGUAGE sql STABLE AS
    'SELECT * FROM peer.issue WHERE id = (SELECT issue_id FROM issue_key WHERE key = wanted)';

-- Gives columns a first page under one filter, and a count from the table of counts. Each status is read in rank order from its index.
CREATE PROCEDURE pg_temp.filter(name text, parameters text, condition text, facet text, value text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format($f$
        CREATE FUNCTION board_column_%1$s_cards(c board_column %2$s) RETURNS SETOF issue LANGUAGE sql STABLE AS $b$
            SELECT card.* FROM board_column_status s, LATERAL (
                SELECT * FROM peer.issue i WHERE i.project_id = c.project_id AND i.status_id = s.status_id AND %3$s ORDER BY rank LIMIT 50) card
            WHERE s.column_id = c.id ORDER BY rank LIMIT 50 $b$;
        CREATE FUNCTION board_column_%1$s_count(c board_column %2$s) RETURNS integer LANGUAGE sql STABLE AS $b$
            SELECT coalesce(sum(issues), 0) FROM issue_count WHERE project_id = c.project_id AND facet = %4$s AND value = %5$s
               AND status_id = ANY (ARRAY(SELECT status_id FROM board_column_status WHERE column_id = c.id)) $b$
    $f$, name, parameters, condition, facet, value);
END $$;

CALL pg_temp.filter('all', '', 'true', $$''$$, $$''$$);
CALL pg_temp.filter('assignee', ', wanted uuid', 'i.assignee_id = wanted', $$'ASSIGNEE'$$, 'wanted::text');
CALL pg_temp.filter('sprint', ', wanted uuid', 'i.sprint_id = wanted', $$'SPRINT'$$, 'wanted::text');
CALL pg_temp.filter('label', ', wanted uuid', 'EXISTS (SELECT FROM issue_label WHERE issue_id = i.id AND label_id = wanted) IS TRUE', $$'LABEL'$$, 'wanted::text');
CALL pg_temp.filter('option', ', field uuid, wanted uuid',
    'EXISTS (SELECT FROM custom_field_choice WHERE issue_id = i.id AND field_id = field AND choice_id = wanted) IS TRUE', 'field::text', 'wanted::text');

-- A text is looked up once for the whole board.
CREATE TYPE lane AS (id uuid, name text, total integer, card_ids uuid[]);
CREATE FUNCTION board_lanes(b board, wanted text) RETURNS SETOF lane LANGUAGE sql STABLE AS $$
    SELECT c.id, c.name, coalesce(total, 0), card_ids FROM peer.board_column c LEFT JOIN (
        SELECT column_id, count(*)::integer AS total, (array_agg(i.id ORDER BY rank))[1:50] AS card_ids
        FROM (SELECT id, status_id, rank FROM docket.issue WHERE id = ANY (ARRAY(
            SELECT issues_with_text(ARRAY['%' || wanted || '%'], ARRAY(SELECT project_id FROM docket.board WHERE id = b.id), NULL))) OFFSET 0) AS i
        JOIN board_column_status USING (status_id)
        WHERE board_id = b.id GROUP BY column_id) AS matches ON column_id = c.id
    WHERE c.board_id = b.id ORDER BY position $$;
CREATE FUNCTION lane_cards(l lane) RETURNS SETOF issue LANGUAGE sql STABLE AS
    'SELECT * FROM peer.issue WHERE id = ANY (l.card_ids) ORDER BY rank';

-- The detail page, and cards with nested counts.
CREATE VIEW comment WITH (security_invoker) AS SELECT id, issue_id, author_id, body, created_at FROM stored_comment;
CREATE VIEW activity WITH (security_invoker) AS SELECT id, issue_id, project_id, actor_id, kind, created_at FROM docket.activity;
CREATE VIEW link WITH (security_invoker) AS
    SELECT id, source_id AS issue_id, target_id AS other_id, 'OUTWARD' AS direction FROM stored_link
    UNION ALL SELECT id, target_id, source_id, 'INWARD' FROM stored_link;
COMMENT ON VIEW comment IS '@foreignKey (author_id) references peer.person (id)|@fieldName author';
COMMENT ON VIEW activity IS '@foreignKey (actor_id) references peer.person (id)|@fieldName actor';
-- PostGraphile's own batch of ids casts them from JSON, which keeps it from an index under row-level security.
CREATE FUNCTION link_issue(l link) RETURNS issue LANGUAGE sql STABLE AS 'SELECT * FROM peer.issue WHERE id = l.other_id';
CREATE FUNCTION issue_parent(i issue) RETURNS issue LANGUAGE sql STABLE AS 'SELECT * FROM peer.issue WHERE id = i.parent_id';
CREATE FUNCTION issue_description(i issue) RETURNS text LANGUAGE sql STABLE AS 'SELECT description FROM issue_text WHERE issue_id = i.id';
CREATE FUNCTION issue_comment_count(i issue) RETURNS integer LANGUAGE sql STABLE AS 'SELECT count(*) FROM stored_comment WHERE issue_id = i.id';
CREATE FUNCTION issue_child_count(i issue) RETURNS integer LANGUAGE sql STABLE AS 'SELECT count(*) FROM docket.issue WHERE parent_id = i.id';
CREATE FUNCTION issue_comments(i issue) RETURNS SETOF comment LANGUAGE sql STABLE AS
    'SELECT * FROM peer.comment WHERE issue_id = i.id ORDER BY created_at, id LIMIT 50';
CREATE FUNCTION issue_history(i issue) RETURNS SETOF activity LANGUAGE sql STABLE AS
    'SELECT * FROM peer.activity WHERE issue_id = i.id ORDER BY created_at, id LIMIT 50';
CREATE FUNCTION issue_links(i issue) RETURNS SETOF link LANGUAGE sql STABLE AS 'SELECT * FROM peer.link WHERE issue_id = i.id ORDER BY id';
CREATE FUNCTION issue_children(i issue) RETURNS SETOF issue LANGUAGE sql STABLE AS
    'SELECT * FROM peer.issue WHERE parent_id = i.id ORDER BY rank LIMIT 50';

-- The feed: the newest entries of each project, or of each issue where those are few.
CREATE FUNCTION activity_issue(a activity) RETURNS issue LANGUAGE sql STABLE AS 'SELECT * FROM peer.issue WHERE id = a.issue_id';
CREATE PROCEDURE pg_temp.feed(signature text, source text, condition text) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format($f$
        CREATE FUNCTION %s RETURNS SETOF activity LANGUAGE sql STABLE AS $b$
        SELECT a.* FROM %s, LATERAL (SELECT * FROM peer.activity a WHERE %s ORDER BY created_at DESC, id DESC LIMIT 50) a
        ORDER BY a.created_at DESC, a.id DESC LIMIT 50 $b$ $f$, signature, source, condition);
END $$;
CALL pg_temp.feed('feed()', 'project p', 'project_id = p.id AND (SELECT true FROM docket.issue WHERE id = a.issue_id)');
CALL pg_temp.feed('feed_of(wanted uuid)', 'project p', 'project_id = p.id AND actor_id = wanted AND (SELECT true FROM docket.issue WHERE id = a.issue_id)');
CALL pg_temp.feed('feed_of_kind(wanted text)', 'project p', 'project_id = p.id AND kind = wanted AND (SELECT true FROM docket.issue WHERE id = a.issue_id)');
CALL pg_temp.feed('feed_of_sprint(wanted uuid)', '(SELECT id FROM docket.issue WHERE sprint_id = wanted) i', 'issue_id = i.id');

-- The two ends of a project in one order.
CREATE PROCEDURE pg_temp.page(name text, source text, keys text, backward boolean) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format($f$
        CREATE FUNCTION %1$s(project uuid, field uuid = NULL) RETURNS SETOF issue LANGUAGE sql STABLE AS $b$
            SELECT (i).* FROM (SELECT i, row_number() OVER (ORDER BY %3$s) AS n FROM peer.issue i %2$s i.project_id = project
                               ORDER BY %3$s LIMIT 50) page ORDER BY n %4$s $b$
    $f$, name, source, CASE WHEN backward THEN replace(keys, ',', ' DESC,') || ' DESC' ELSE keys END, CASE WHEN backward THEN 'DESC' END);
END $$;
DO $$
DECLARE
    name text;
    keys text;
BEGIN
    FOR name, keys IN VALUES ('rank', 'rank'), ('number', 'number, id'), ('title', 'title_key, id'), ('priority', 'urgency, id'),
                             ('created', 'created_at, id'), ('updated', 'updated_at, id') LOOP
        CALL pg_temp.page(name || '_first', 'WHERE', keys, false);
        CALL pg_temp.page(name || '_last', 'WHERE', keys, true);
    END LOOP;
END $$;
-- Issues with no value come last, oldest first.
CALL pg_temp.page('due_first', 'WHERE due_date IS NOT NULL AND', 'due_date, id', false);
CALL pg_temp.page('due_last', 'WHERE due_date IS NULL AND', 'created_at, id', true);
CALL pg_temp.page('field_first', 'JOIN custom_field_value v ON issue_id = i.id WHERE field_id = field AND v.project_id = project AND', 'sort_key, issue_id', false);
CALL pg_temp.page('field_last', 'WHERE NOT EXISTS (SELECT FROM custom_field_value WHERE issue_id = i.id AND field_id = field) AND', 'created_at, id', true);

CREATE FUNCTION recently_updated() RETURNS SETOF issue LANGUAGE sql STABLE AS
    'SELECT i.* FROM project p, LATERAL (SELECT * FROM peer.issue WHERE project_id = p.id ORDER BY updated_at DESC, id DESC LIMIT 50) i
     ORDER BY updated_at DESC, i.id DESC LIMIT 50';
CREATE FUNCTION recently_updated_of(wanted uuid) RETURNS SETOF issue LANGUAGE sql STABLE AS
    'SELECT i.* FROM project p, LATERAL (SELECT * FROM peer.issue WHERE project_id = p.id AND assignee_id = wanted ORDER BY updated_at DESC, id DESC LIMIT 50) i
     ORDER BY updated_at DESC, i.id DESC LIMIT 50';

CREATE TYPE tally AS (name text, count integer);
CREATE FUNCTION per_status(project uuid) RETURNS SETOF tally LANGUAGE sql STABLE AS $$
    SELECT name, issues FROM issue_count JOIN docket.status s ON s.id = status_id
    WHERE project_id = project AND facet = '' AND issues > 0 ORDER BY s.id $$;
-- The issues with each value of a facet, and under a NULL id those with none.
CREATE FUNCTION counts_of(project uuid, wanted text) RETURNS TABLE (id uuid, count integer) LANGUAGE sql STABLE AS $$
    SELECT nullif(value, '')::uuid, (sum(issues) - CASE value WHEN '' THEN sum(sum(firsts)) OVER () ELSE 0 END)::integer
    FROM issue_count WHERE project_id = project AND facet = ANY (ARRAY['', wanted]) AND status_id = '00000000-0000-0000-0000-000000000000'
    GROUP BY value $$;
CREATE FUNCTION per_assignee(project uuid) RETURNS SETOF tally LANGUAGE sql STABLE AS $$
    SELECT name, count FROM peer.counts_of(project, 'ASSIGNEE') LEFT JOIN docket.person USING (id) WHERE count > 0 ORDER BY name_key $$;
CREATE FUNCTION per_label(project uuid) RETURNS SETOF tally LANGUAGE sql STABLE AS $$
    SELECT name, count FROM peer.counts_of(project, 'LABEL') LEFT JOIN docket.label USING (id) WHERE count > 0 ORDER BY name $$;
CREATE FUNCTION per_option(project uuid, field uuid) RETURNS SETOF tally LANGUAGE sql STABLE AS $$
    SELECT o ->> 'name', count FROM peer.counts_of(project, field::text) c
    LEFT JOIN jsonb_array_elements((SELECT options FROM custom_field_definition WHERE id = field)) WITH ORDINALITY AS e (o, place) ON (o ->> 'id')::uuid = c.id
    WHERE count > 0 ORDER BY place $$;

-- Titles first, the newest first. A rare text is found in the index, and a common one by reading the newest issues.
CREATE FUNCTION search(wanted text) RETURNS SETOF issue LANGUAGE plpgsql STABLE AS $$
DECLARE
    pattern text := '%' || wanted || '%';
    ids uuid[] := ARRAY(SELECT issues_with_text(ARRAY[pattern], ARRAY(SELECT id FROM project), 2001));
BEGIN
    IF ids[1] IS NOT NULL THEN
        RETURN QUERY SELECT * FROM peer.issue WHERE id = ANY (ids) ORDER BY title_key LIKE pattern DESC, created_at DESC, id DESC LIMIT 20;
    ELSE
        RETURN QUERY SELECT i.* FROM project p, LATERAL (
            SELECT * FROM peer.issue WHERE project_id = p.id AND coalesce(title_key LIKE pattern, false) ORDER BY created_at DESC, id DESC LIMIT 20) i
            ORDER BY created_at DESC, i.id DESC LIMIT 20;
    END IF;
END $$;

-- The connector's ledger.
CREATE VIEW workspace WITH (security_invoker) AS
    SELECT id, key, filed AS item_count, enabled, project, labels, base_url, cursor_at, swept_at, read_at, last_error
    FROM docket.workspace LEFT JOIN tracker_credential USING (tracker) LEFT JOIN tracker_follower ON workspace_id = id;
CREATE TYPE item AS (name text, key text, link text, deleted boolean, chains text[]);
CREATE FUNCTION workspace_by_key(wanted text) RETURNS workspace LANGUAGE sql STABLE AS 'SELECT * FROM peer.workspace WHERE key = wanted';
CREATE FUNCTION workspace_items(w workspace) RETURNS SETOF item LANGUAGE sql STABLE AS $$
    SELECT name, key, concat_ws('/', w.base_url, w.project, 'issues', number), deleted, chains
    FROM tracker_item WHERE workspace_id = w.id ORDER BY number DESC, id DESC $$;
CREATE FUNCTION workspace_chain_items(w workspace, wanted text) RETURNS SETOF item LANGUAGE sql STABLE AS $$
    SELECT name, key, concat_ws('/', w.base_url, w.project, 'issues', number), deleted, chains FROM tracker_item
    WHERE id = ANY (ARRAY(SELECT filed_id FROM tracker_chain WHERE workspace_id = w.id AND chain = wanted)) ORDER BY number DESC, id DESC $$;
CREATE FUNCTION workspace_chain_count(w workspace, wanted text) RETURNS integer LANGUAGE sql STABLE AS
    'SELECT count(*) FROM tracker_chain WHERE workspace_id = w.id AND chain = wanted';
CREATE FUNCTION workspace_dead_count(w workspace) RETURNS integer LANGUAGE sql STABLE AS
    'SELECT count(*) FROM tracker_dead_letter WHERE workspace_id = w.id AND payload IS NOT NULL';
CREATE FUNCTION workspace_writes(w workspace) RETURNS SETOF tally LANGUAGE sql STABLE AS $$
    SELECT (SELECT name FROM tracker_item WHERE id = filed_id), count(*)::integer FROM tracker_write
    WHERE workspace_id = w.id AND created_at > now() - interval '1 hour' GROUP BY filed_id ORDER BY 2 DESC $$;

DROP PROCEDURE pg_temp.filter, pg_temp.page;
GRANT USAGE ON SCHEMA peer TO pg_database_owner;
GRANT SELECT ON ALL TABLES IN SCHEMA peer TO pg_database_owner;
