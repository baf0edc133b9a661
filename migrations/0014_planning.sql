ALTER TABLE link_type ADD blocking boolean NOT NULL DEFAULT false;
-- The default type, whether it has since got another name or another wording.
UPDATE link_type SET blocking = true WHERE 'blocks' IN (lower(name), lower(outward));

-- Only a finished issue is in it, and those are seldom dragged.
CREATE INDEX ON stored_issue (project_id, completed_at, id) WHERE deleted_at IS NULL AND completed_at IS NOT NULL;

-- Step: count the issues that have a value to sort by
-- An order need not search for issues with no value where the counts say that there are none. So issue_count gains rows
-- with the value '', under a column's name or a custom field's id, for the issues that hold anything there.
-- They are kept for all statuses together and not for each, so a drag leaves them alone.
CREATE OR REPLACE FUNCTION choices_in(type text, value_text text, value_json jsonb) RETURNS TABLE (value text, place bigint)
LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN type IN ('SINGLE_SELECT', 'USER') THEN value_text ELSE '' END, 1 WHERE type <> 'MULTI_SELECT'
    UNION ALL SELECT * FROM jsonb_array_elements_text(value_json) WITH ORDINALITY
$$;

-- Rewrites the functions of the triggers that keep a table's counts. The query reads the changed rows from "signed",
-- where a new row has the step 1 and an old one -1, and returns a step for each value that they hold.
CREATE PROCEDURE pg_temp.count_changes(source text, query text) LANGUAGE plpgsql AS $$
DECLARE
    event text;
    signed text;
BEGIN
    FOR event, signed IN VALUES
        ('insert', 'SELECT 1 AS step, * FROM came'),
        ('delete', 'SELECT -1 AS step, * FROM went'),
        ('update', 'SELECT 1 AS step, * FROM came UNION ALL SELECT -1, * FROM went')
    LOOP
        EXECUTE format($f$
            CREATE OR REPLACE FUNCTION %I() RETURNS trigger LANGUAGE plpgsql AS $body$ BEGIN
                WITH signed AS (%s), steps (project_id, status_id, tenant, step, facet, value, place) AS (%s)
                INSERT INTO docket.issue_count AS c
                SELECT project_id, facet, value, status, tenant, sum(step), sum(step * (place = 1)::integer)
                FROM steps, unnest(ARRAY[status_id, '00000000-0000-0000-0000-000000000000']) AS status
                WHERE status <> status_id OR facet = '' OR value <> ''
                GROUP BY 1, 2, 3, 4, 5 HAVING sum(step) <> 0 OR sum(step * (place = 1)::integer) <> 0
                ON CONFLICT (project_id, facet, value, status_id, tenant)
                DO UPDATE SET issues = c.issues + excluded.issues, firsts = c.firsts + excluded.firsts;
                RETURN NULL;
            END $body$
        $f$, concat_ws('_', 'count', source, event), signed, query);
    END LOOP;
END $$;

CALL pg_temp.count_changes('stored_issue', $$
    SELECT project_id, status_id, tenant, step, held.*
    FROM (SELECT id, project_id, status_id, tenant, type_id, priority, assignee_id, sprint_id, label_ids,
                 start_date IS NOT NULL AS starts, due_date IS NOT NULL AS due, estimate IS NOT NULL AS estimated,
                 completed_at IS NOT NULL AS completed, sum(step)::integer AS step
          FROM signed WHERE deleted_at IS NULL GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13 HAVING sum(step) <> 0) AS i,
    LATERAL (
        VALUES ('', '', 0), ('TYPE', type_id::text, 1), ('PRIORITY', priority::text, 1),
               ('ASSIGNEE', assignee_id::text, 1), ('SPRINT', sprint_id::text, 1),
               ('start_date', CASE WHEN starts THEN '' END, 1), ('due_date', CASE WHEN due THEN '' END, 1),
               ('estimate', CASE WHEN estimated THEN '' END, 1), ('completed_at', CASE WHEN completed THEN '' END, 1)
        UNION ALL SELECT 'LABEL', label::text, place FROM unnest(label_ids) WITH ORDINALITY AS l (label, place)
        UNION ALL SELECT field_id::text, value, place FROM docket.custom_field_value v, docket.choices_in(type, value_text, value_json)
                  WHERE (v.issue_id, v.tenant) = (i.id, i.tenant)
    ) AS held (facet, value, place)
    WHERE value IS NOT NULL
$$);

CALL pg_temp.count_changes('custom_field_value', $$
    SELECT project_id, status_id, tenant, step, field_id::text, value, place
    FROM (SELECT issue_id, tenant, field_id, value, place, sum(step)::integer AS step
          FROM signed, docket.choices_in(type, value_text, value_json) GROUP BY 1, 2, 3, 4, 5 HAVING sum(step) <> 0) AS v,
    LATERAL (SELECT project_id, status_id FROM docket.issue WHERE (id, tenant) = (v.issue_id, v.tenant) OFFSET 0) AS i
$$);

DROP PROCEDURE pg_temp.count_changes;

INSERT INTO issue_count (project_id, facet, value, status_id, tenant, issues, firsts)
SELECT project_id, facet, '', '00000000-0000-0000-0000-000000000000', tenant, issues, issues FROM (
    SELECT project_id, tenant, unnest(ARRAY['start_date', 'due_date', 'estimate', 'completed_at']) AS facet,
           unnest(ARRAY[count(start_date), count(due_date), count(estimate), count(completed_at)]) AS issues
    FROM issue GROUP BY 1, 2
    UNION ALL
    SELECT i.project_id, i.tenant, field_id::text, count(*) FROM custom_field_value v JOIN issue i ON (i.id, i.tenant) = (v.issue_id, v.tenant)
    WHERE v.type IN ('TEXT', 'NUMBER', 'DATE') GROUP BY 1, 2, 3
) AS held WHERE issues > 0;
