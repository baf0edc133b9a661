-- How many issues outside the trash hold each value, kept by triggers under the project's lock.
CREATE TABLE issue_count (
    project_id uuid,
    -- A name such as LABEL, or the id of a custom field. The facet '' counts every issue, under the value ''.
    facet      text COLLATE "C",
    value      text COLLATE "C",
    -- The nil UUID stands for all statuses together. A drag leaves those rows alone.
    status_id  uuid,
    tenant     tenant,
    issues     integer NOT NULL,
    -- The issues whose first value this is. Over a facet, they add up to those that hold any value.
    firsts     integer NOT NULL,
    PRIMARY KEY (project_id, facet, value, status_id, tenant)
) WITH (fillfactor = 50);
CALL confine('issue_count');

-- The options or the person that a custom field's value names. It is plain SQL, so that it is inlined.
CREATE FUNCTION choices_in(type text, value_text text, value_json jsonb) RETURNS TABLE (value text, place bigint)
LANGUAGE sql IMMUTABLE AS $$
    SELECT value_text, 1 WHERE type IN ('SINGLE_SELECT', 'USER')
    UNION ALL SELECT * FROM jsonb_array_elements_text(value_json) WITH ORDINALITY
$$;

-- Gives a table the triggers that keep the counts. The query reads the changed rows from "signed", where a new
-- row has the step 1 and an old one -1, and answers a step for each value that they hold.
CREATE PROCEDURE pg_temp.count_changes(source text, query text) LANGUAGE plpgsql AS $$
DECLARE
    event text;
    transition text;
    signed text;
BEGIN
    FOR event, transition, signed IN VALUES
        ('insert', 'NEW TABLE AS came', 'SELECT 1 AS step, * FROM came'),
        ('delete', 'OLD TABLE AS went', 'SELECT -1 AS step, * FROM went'),
        ('update', 'NEW TABLE AS came OLD TABLE AS went', 'SELECT 1 AS step, * FROM came UNION ALL SELECT -1, * FROM went')
    LOOP
        EXECUTE format($f$
            CREATE FUNCTION %1$I() RETURNS trigger LANGUAGE plpgsql AS $body$ BEGIN
                WITH signed AS (%2$s), steps (project_id, status_id, tenant, step, facet, value, place) AS (%3$s)
                INSERT INTO docket.issue_count AS c
                SELECT project_id, facet, value, status, tenant, sum(step), sum(step * (place = 1)::integer)
                FROM steps, unnest(ARRAY[status_id, '00000000-0000-0000-0000-000000000000']) AS status
                GROUP BY 1, 2, 3, 4, 5 HAVING sum(step) <> 0 OR sum(step * (place = 1)::integer) <> 0
                ON CONFLICT (project_id, facet, value, status_id, tenant)
                DO UPDATE SET issues = c.issues + excluded.issues, firsts = c.firsts + excluded.firsts;
                RETURN NULL;
            END $body$;
            CREATE TRIGGER %1$I AFTER %4$s ON %5$I REFERENCING %6$s FOR EACH STATEMENT EXECUTE FUNCTION %1$I()
        $f$, concat_ws('_', 'count', source, event), signed, query, event, source, transition);
    END LOOP;
END $$;

-- Both queries first cancel the rows in which nothing that counts has changed, such as those of a rebalance.
CALL pg_temp.count_changes('stored_issue', $$
    SELECT project_id, status_id, tenant, step, held.*
    FROM (SELECT id, project_id, status_id, tenant, type_id, priority, assignee_id, sprint_id, label_ids, sum(step)::integer AS step
          FROM signed WHERE deleted_at IS NULL GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9 HAVING sum(step) <> 0) AS i,
    LATERAL (
        VALUES ('', '', 0), ('TYPE', type_id::text, 1), ('PRIORITY', priority::text, 1),
               ('ASSIGNEE', assignee_id::text, 1), ('SPRINT', sprint_id::text, 1)
        UNION ALL SELECT 'LABEL', label::text, place FROM unnest(label_ids) WITH ORDINALITY AS l (label, place)
        UNION ALL SELECT field_id::text, value, place FROM docket.custom_field_value v, docket.choices_in(type, value_text, value_json)
                  WHERE (v.issue_id, v.tenant) = (i.id, i.tenant)
    ) AS held (facet, value, place)
    WHERE value IS NOT NULL
$$);

-- An issue goes to the trash before it is purged, so the values that go with it are not counted any more.
CALL pg_temp.count_changes('custom_field_value', $$
    SELECT project_id, status_id, tenant, step, field_id::text, value, place
    FROM (SELECT issue_id, tenant, field_id, value, place, sum(step)::integer AS step
          FROM signed, docket.choices_in(type, value_text, value_json) GROUP BY 1, 2, 3, 4, 5 HAVING sum(step) <> 0) AS v,
    LATERAL (SELECT project_id, status_id FROM docket.issue WHERE (id, tenant) = (v.issue_id, v.tenant) OFFSET 0) AS i
$$);

DROP PROCEDURE pg_temp.count_changes;
