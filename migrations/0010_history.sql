-- Step: move long texts out of the history
-- Each version of a long text, once for its issue. The id is the start of the SHA-256 of the issue's id and the text.
CREATE TABLE activity_text (
    id       uuid,
    tenant   tenant,
    issue_id uuid NOT NULL,
    text     text NOT NULL,
    PRIMARY KEY (id, tenant)
);

CREATE FUNCTION pg_temp.text_id(issue uuid, value text) RETURNS uuid LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN octet_length(value) > 1024
        THEN encode(substr(sha256(uuid_send(issue) || convert_to(value, 'UTF8')), 1, 16), 'hex')::uuid END
$$;

INSERT INTO activity_text
SELECT pg_temp.text_id(issue_id, value), tenant, issue_id, value
FROM activity, LATERAL (VALUES (from_text), (to_text)) AS side (value)
WHERE octet_length(value) > 1024
ON CONFLICT DO NOTHING;

-- The foreign key comes after the rows. Checking rows one by one would queue a trigger in memory for each.
ALTER TABLE activity_text ADD FOREIGN KEY (issue_id, tenant) REFERENCES stored_issue ON DELETE CASCADE;
CREATE INDEX ON activity_text (issue_id);

-- Step: find each issue's first values, and copy the history
ALTER TABLE activity RENAME TO former_activity;

CREATE TABLE activity (
    issue_id     uuid,
    created_at   timestamptz,
    id           uuid,
    -- The project that the issue is in now.
    project_id   uuid NOT NULL,
    tenant       tenant,
    kind         text COLLATE "C" NOT NULL,
    field        text,
    field_name   text,
    -- Each side is empty, or has its text either here or in activity_text, and perhaps an id or a number.
    from_id      uuid,
    from_number  double precision,
    from_text    text,
    from_text_id uuid,
    to_id        uuid,
    to_number    double precision,
    to_text      text,
    to_text_id   uuid,
    -- With CREATED, an array of values for each field that was set, except free text: {"status": ["<id>"], "estimate": [3]}.
    initial      jsonb,
    -- The entry was copied from another tracker. An imported issue's first values are those that it had at its import.
    imported     boolean NOT NULL,
    actor_id     uuid
);

CREATE TEMP TABLE field_type (field, tenant, type) ON COMMIT DROP AS SELECT id::text, tenant::text, type FROM custom_field_definition;
CREATE INDEX ON field_type (field, tenant);
ANALYZE field_type;

-- The entries, each with the field that it changed and the type of that field. A custom field that is gone has none.
CREATE TEMP VIEW typed_activity AS
SELECT a.*, changed, CASE
    WHEN changed IN ('status', 'project', 'type', 'assignee', 'sprint', 'parent') THEN 'SINGLE_SELECT'
    WHEN changed = 'labels' THEN 'MULTI_SELECT'
    WHEN changed = 'estimate' THEN 'NUMBER'
    WHEN changed IN ('dueDate', 'priority') THEN 'DATE'
    WHEN kind = 'FIELD_CHANGED' THEN (SELECT type FROM field_type AS f WHERE (f.field, f.tenant) = (a.field, a.tenant::text)) END AS type
FROM former_activity AS a,
    LATERAL (SELECT CASE kind WHEN 'STATUS_CHANGED' THEN 'status' WHEN 'TRANSFERRED' THEN 'project' ELSE field END) AS c (changed);

-- A field's first value is what its first change replaced, or else its present one. In a set, that holds for each member.
CREATE FUNCTION pg_temp.initial_values(i stored_issue) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$ BEGIN RETURN (
    WITH known (field, member, value, until, entry) AS (
        SELECT changed, CASE type WHEN 'MULTI_SELECT' THEN coalesce(from_id, to_id)::text END,
            CASE type WHEN 'NUMBER' THEN to_jsonb(from_text::float8) ELSE to_jsonb(coalesce(from_id::text, from_text)) END, created_at, id
        FROM typed_activity WHERE issue_id = i.id AND tenant = i.tenant AND type <> 'TEXT'
        UNION ALL
        SELECT *, 'infinity', NULL FROM (
            VALUES ('status', NULL, to_jsonb(i.status_id)), ('project', NULL, to_jsonb(i.project_id)), ('type', NULL, to_jsonb(i.type_id)),
                ('assignee', NULL, to_jsonb(i.assignee_id)), ('sprint', NULL, to_jsonb(i.sprint_id)), ('parent', NULL, to_jsonb(i.parent_id)),
                ('estimate', NULL, to_jsonb(i.estimate)), ('dueDate', NULL, to_jsonb(i.due_date)),
                ('priority', NULL, to_jsonb((ARRAY['LOW', 'MEDIUM', 'HIGH', 'URGENT'])[i.priority]))
            UNION ALL SELECT 'labels', label::text, to_jsonb(label) FROM unnest(i.label_ids) AS label
            UNION ALL SELECT field_id::text, option, coalesce(to_jsonb(option), to_jsonb(value_text), to_jsonb(value_number), to_jsonb(value_date))
                FROM custom_field_value LEFT JOIN jsonb_array_elements_text(value_json) AS option ON true
                WHERE issue_id = i.id AND tenant = i.tenant AND type <> 'TEXT'
        ) AS present
    ), first AS (
        SELECT DISTINCT ON (field COLLATE "C", member COLLATE "C") field, value FROM known ORDER BY field COLLATE "C", member COLLATE "C", until, entry
    )
    SELECT jsonb_object_agg(field, list) FROM (SELECT field, jsonb_agg(value) AS list FROM first WHERE value <> '"NONE"' GROUP BY field) AS f
); END $$;

SET LOCAL jit = off;
SET LOCAL plan_cache_mode = force_generic_plan;
INSERT INTO activity
SELECT a.issue_id, a.created_at, a.id, i.project_id, a.tenant, kind, field, field_name,
    from_id, CASE type WHEN 'NUMBER' THEN from_text::float8 END,
    CASE WHEN octet_length(from_text) <= 1024 THEN from_text END, pg_temp.text_id(i.id, from_text),
    to_id, CASE type WHEN 'NUMBER' THEN to_text::float8 END,
    CASE WHEN octet_length(to_text) <= 1024 THEN to_text END, pg_temp.text_id(i.id, to_text),
    CASE kind WHEN 'CREATED' THEN pg_temp.initial_values(i) END, kind = 'CREATED' AND m.issue_id IS NOT NULL, actor_id
FROM typed_activity AS a
JOIN stored_issue AS i ON (i.id, i.tenant) = (a.issue_id, a.tenant)
LEFT JOIN (SELECT DISTINCT issue_id, tenant FROM imported_issue) AS m ON (m.issue_id, m.tenant) = (a.issue_id, a.tenant);

DROP TABLE former_activity CASCADE;
DROP FUNCTION pg_temp.text_id, pg_temp.initial_values;

-- Step: index the history
ALTER TABLE activity ADD PRIMARY KEY (issue_id, created_at, id, tenant), ALTER project_id SET (n_distinct = 1);
-- History goes with its issue. Entries are written under the project's lock, so a foreign key would only add a look-up to each.
CREATE FUNCTION drop_history() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM docket.activity WHERE (issue_id, tenant) = (OLD.id, OLD.tenant);
    RETURN NULL;
END $$;
CREATE TRIGGER drop_history AFTER DELETE ON stored_issue FOR EACH ROW EXECUTE FUNCTION drop_history();
-- For the feed: all of a project's, one kind's and one person's.
CREATE INDEX ON activity (project_id, created_at, id);
CREATE INDEX ON activity (kind, project_id, created_at, id);
CREATE INDEX ON activity (actor_id, project_id, created_at, id) WHERE actor_id IS NOT NULL;
CALL confine('activity', 'activity_text');
ANALYZE activity;

-- Step: find when each issue was started and completed
-- What an issue's history says of those times, with each status under the category that it has now.
-- A time is unknown where it depends on a status that has been deleted, or lies before an import that did not bring it.
CREATE VIEW times_in_history WITH (security_invoker) AS
SELECT issue_id, tenant,
    (array_agg(CASE WHEN imported THEN (initial #>> '{startedAt,0}')::timestamptz WHEN category = 'STARTED' THEN created_at END ORDER BY n)
        FILTER (WHERE may_start))[1] AS started_at,
    bool_or(may_start) AS may_have_started,
    (array_agg(CASE WHEN NOT closed OR (closed AND NOT was_closed) IS NULL THEN NULL
                    WHEN imported THEN (initial #>> '{completedAt,0}')::timestamptz ELSE created_at END ORDER BY n DESC)
        FILTER (WHERE (closed AND was_closed) IS NOT TRUE))[1] AS completed_at
FROM (
    SELECT a.issue_id, a.tenant, a.created_at, imported, initial, category, row_number() OVER story AS n,
        category IS NULL OR category = 'STARTED' OR imported AND (category IN ('DONE', 'CANCELLED') OR initial ? 'startedAt') AS may_start,
        category IN ('DONE', 'CANCELLED') AS closed, lag(category IN ('DONE', 'CANCELLED'), 1, false) OVER story AS was_closed
    FROM activity AS a LEFT JOIN status AS s ON (s.id, s.tenant) = (coalesce(to_id, (initial #>> '{status,0}')::uuid), a.tenant)
    WHERE (kind IN ('CREATED', 'STATUS_CHANGED')) IS TRUE
    WINDOW story AS (PARTITION BY a.issue_id, a.tenant ORDER BY kind, a.created_at, a.id)
) AS visit
GROUP BY issue_id, tenant;
GRANT SELECT ON times_in_history TO pg_database_owner;

CREATE TEMP TABLE issue_times ON COMMIT DROP AS
SELECT issue_id, tenant::text, started_at, completed_at, may_have_started AND started_at IS NULL AS start_unknown FROM times_in_history;
CREATE INDEX ON issue_times (issue_id);
ANALYZE issue_times;

CREATE FUNCTION pg_temp.times_of(issue uuid, owner text) RETURNS issue_times LANGUAGE sql STABLE AS
    'SELECT * FROM issue_times WHERE issue_id = issue AND tenant = owner';

-- Step: rewrite the issues
-- A change of type fills the columns in one pass. An UPDATE would leave the table and all its indexes twice their size.
ALTER TABLE stored_issue ADD started_at timestamptz, ADD completed_at timestamptz,
    -- The issue may have been started at a time that nobody knows, so no later start counts as the first.
    ADD start_unknown boolean NOT NULL DEFAULT false;
ALTER TABLE stored_issue
    ALTER start_unknown TYPE boolean USING coalesce((pg_temp.times_of(id, tenant)).start_unknown, true),
    ALTER started_at TYPE timestamptz USING (pg_temp.times_of(id, tenant)).started_at,
    ALTER completed_at TYPE timestamptz USING (pg_temp.times_of(id, tenant)).completed_at;
DROP FUNCTION pg_temp.times_of;
ANALYZE stored_issue;

ALTER TABLE stored_issue ADD start_date date;
CREATE INDEX ON stored_issue (project_id, start_date, id) WHERE deleted_at IS NULL AND start_date IS NOT NULL;

-- A view keeps the columns that its * stood for when it was made, so it is made again after each new column.
CREATE OR REPLACE VIEW issue WITH (security_invoker) AS SELECT * FROM stored_issue WHERE deleted_at IS NULL;

-- Step: join the change log to the history
-- The entries that a change added to its issue's history share a time, and have the ids from the first to the last.
ALTER TABLE change ADD comment_id uuid, ADD imported boolean NOT NULL DEFAULT false,
    ADD entries_at timestamptz, ADD first_entry uuid, ADD last_entry uuid;

-- An operation gave its changes and its entries one time, except that an import dated an issue's creation back.
-- Where one operation logged an issue twice in a project, nothing says which entries are whose.
UPDATE change AS c SET (entries_at, first_entry, last_entry) = (
    SELECT min(created_at), min(id::text)::uuid, max(id::text)::uuid FROM activity AS a
    WHERE a.issue_id = c.issue_id AND a.tenant = c.tenant
        AND CASE c.kind WHEN 'ISSUE_CREATED' THEN a.kind = 'CREATED' ELSE a.created_at = c.created_at END)
FROM (SELECT project_id, number, tenant, count(*) OVER (PARTITION BY project_id, issue_id, created_at, tenant) AS twins FROM change) AS same
WHERE (same.project_id, same.number, same.tenant) = (c.project_id, c.number, c.tenant)
    AND c.issue_id IS NOT NULL AND (twins = 1 OR c.kind = 'ISSUE_CREATED');

-- The issues that changed with a PROJECT_CHANGED. Clients load again, and only followers read these.
CREATE TABLE change_part (
    project_id  uuid,
    number      bigint,
    issue_id    uuid,
    tenant      tenant,
    first_entry uuid,
    last_entry  uuid,
    PRIMARY KEY (project_id, number, issue_id, tenant)
);

-- How far each of the server's followers has read each project's log.
CREATE TABLE change_follower (
    project_id uuid,
    name       text COLLATE "C",
    tenant     tenant,
    number     bigint NOT NULL DEFAULT 0,
    -- Set while parts of that change may be unread: the last issue read, or the nil UUID.
    part       uuid,
    PRIMARY KEY (project_id, name, tenant),
    FOREIGN KEY (project_id, tenant) REFERENCES project (id, tenant) ON DELETE CASCADE
) WITH (fillfactor = 50);
CALL confine('change_part', 'change_follower');

-- Step: find when sprints were completed
ALTER TABLE sprint ADD started_at timestamptz, ADD completed_at timestamptz;

-- Only a completion takes issues out of a sprint that still exists, in the same operation as a PROJECT_CHANGED.
-- Nothing tells when a sprint was started.
UPDATE sprint AS s SET completed_at = c.created_at
FROM change AS c JOIN activity AS a ON (a.created_at, a.tenant) = (c.created_at, c.tenant)
WHERE c.kind = 'PROJECT_CHANGED' AND a.field = 'sprint' AND s.state = 'COMPLETED'
    AND (s.id, s.project_id, s.tenant) = (a.from_id, c.project_id, c.tenant);
