-- Holds deleted issues too. Statements read the view "issue" unless they are about the trash.
CREATE TABLE stored_issue (
    id             uuid,
    space_id       uuid NOT NULL,
    project_id     uuid NOT NULL,
    type_id        uuid NOT NULL,
    status_id      uuid NOT NULL,
    created_at     timestamptz NOT NULL,
    updated_at     timestamptz NOT NULL,
    number         integer NOT NULL,
    version        integer NOT NULL,
    -- The last version that changed more than the rank.
    edited_version integer NOT NULL,
    priority       smallint NOT NULL CHECK (priority BETWEEN 0 AND 4),
    tenant         tenant,
    rank           varchar(255) COLLATE "C" NOT NULL,
    deleted_at     timestamptz,
    -- The issue whose deletion took this one along, or this one itself.
    deleted_with   uuid CHECK ((deleted_with IS NULL) = (deleted_at IS NULL)),
    assignee_id    uuid,
    reporter_id    uuid,
    sprint_id      uuid,
    parent_id      uuid,
    due_date       date,
    estimate       double precision,
    label_ids      uuid[] NOT NULL,
    key            text COLLATE "C" NOT NULL,
    title          text NOT NULL,
    title_key      text COLLATE "C" NOT NULL,
    PRIMARY KEY (id, tenant),
    UNIQUE (project_id, rank, tenant),
    FOREIGN KEY (project_id, space_id, tenant) REFERENCES project,
    FOREIGN KEY (type_id, space_id, tenant) REFERENCES issue_type,
    FOREIGN KEY (status_id, space_id, tenant) REFERENCES status,
    FOREIGN KEY (assignee_id, tenant) REFERENCES person,
    FOREIGN KEY (reporter_id, tenant) REFERENCES person,
    FOREIGN KEY (sprint_id, project_id, tenant) REFERENCES sprint,
    CONSTRAINT parent_exists FOREIGN KEY (parent_id, tenant) REFERENCES stored_issue ON DELETE CASCADE DEFERRABLE
);
-- One statement serves many projects and statuses. This has it planned for the largest, where an average would hide that.
ALTER TABLE stored_issue ALTER project_id SET (n_distinct = 1), ALTER status_id SET (n_distinct = 1);
-- A drag writes to every one of these, so each has to earn its place.
CREATE INDEX ON stored_issue (status_id, project_id, rank);
CREATE INDEX ON stored_issue (assignee_id, project_id, status_id, rank) WHERE assignee_id IS NOT NULL;
CREATE INDEX ON stored_issue (sprint_id, rank) WHERE sprint_id IS NOT NULL;
CREATE INDEX ON stored_issue (parent_id, rank, tenant) WHERE parent_id IS NOT NULL;
CREATE INDEX ON stored_issue (type_id, project_id);
CREATE INDEX ON stored_issue (reporter_id, project_id);
CREATE INDEX ON stored_issue (project_id, number, id) WHERE deleted_at IS NULL;
CREATE INDEX ON stored_issue (project_id, title_key, id) WHERE deleted_at IS NULL;
CREATE INDEX ON stored_issue (project_id, priority, id) WHERE deleted_at IS NULL;
CREATE INDEX ON stored_issue (project_id, due_date, id) WHERE deleted_at IS NULL AND due_date IS NOT NULL;
CREATE INDEX ON stored_issue (project_id, created_at, id) WHERE deleted_at IS NULL;
CREATE INDEX ON stored_issue (project_id, updated_at, id) WHERE deleted_at IS NULL;
CREATE INDEX ON stored_issue (project_id, deleted_at, id) WHERE deleted_at IS NOT NULL;

-- docket.spaces is '*', or the caller's spaces with commas between them.
CREATE POLICY granted_spaces ON stored_issue AS RESTRICTIVE USING (
    (SELECT current_setting('docket.spaces', true) = '*')
    OR space_id = ANY ((SELECT string_to_array(nullif(current_setting('docket.spaces', true), '*'), ','))::uuid[])
);

CREATE VIEW issue WITH (security_invoker) AS SELECT * FROM stored_issue WHERE deleted_at IS NULL;

-- Every key that an issue has had.
CREATE TABLE issue_key (
    key      text COLLATE "C",
    tenant   tenant,
    issue_id uuid NOT NULL,
    PRIMARY KEY (key, tenant),
    FOREIGN KEY (issue_id, tenant) REFERENCES stored_issue ON DELETE CASCADE
);
CREATE INDEX ON issue_key (issue_id);

-- Apart from the issue, so that a drag never touches the trigram index.
CREATE TABLE issue_text (
    issue_id    uuid,
    tenant      tenant,
    project_id  uuid NOT NULL,
    -- The title and the description in one letter case.
    folded      text COLLATE "C" NOT NULL,
    description text,
    PRIMARY KEY (issue_id, tenant),
    FOREIGN KEY (issue_id, tenant) REFERENCES stored_issue ON DELETE CASCADE
);
CREATE INDEX ON issue_text (project_id);

CREATE EXTENSION IF NOT EXISTS pg_trgm;
-- The extension may have been there already, in a schema of its own.
DO $$ BEGIN
    EXECUTE format('CREATE INDEX ON issue_text USING gin (folded %s.gin_trgm_ops)',
                   (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm'));
END $$;

-- LIKE cannot use an index under a policy, so this applies the tenant itself. It answers ids alone,
-- those of deleted issues too, which the caller then reads under the policies.
-- Asked for at most some, it answers one NULL for a text so common that reading a list in its order finds it sooner.
CREATE FUNCTION issues_with_text(pattern text, projects uuid[], most integer) RETURNS SETOF uuid
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = docket, pg_temp SET plan_cache_mode = force_custom_plan SET enable_bitmapscan = off AS $$
DECLARE
    own text := current_setting('docket.tenant');
    sampled integer;
    share real;
BEGIN
    -- Statistics lag behind an import, so a sample picks the plan, and IS TRUE hides the other indexes.
    SELECT count(*), avg((folded LIKE pattern)::integer) INTO sampled, share
    FROM (SELECT folded FROM issue_text WHERE project_id = ANY (projects) AND (tenant = own) IS TRUE LIMIT 200) AS sample;
    IF sampled = 200 AND share >= 0.02 AND most IS NOT NULL THEN
        RETURN NEXT NULL;
    ELSIF sampled < 200 OR share >= 0.4 OR pattern !~ '[[:alnum:]]{3}' THEN
        RETURN QUERY SELECT issue_id FROM issue_text
            WHERE project_id = ANY (projects) AND (tenant = own AND folded LIKE pattern) IS TRUE LIMIT most;
    ELSE
        PERFORM set_config('enable_bitmapscan', 'on', true);
        RETURN QUERY SELECT issue_id FROM issue_text
            WHERE folded LIKE pattern AND (tenant = own AND project_id = ANY (projects)) IS TRUE LIMIT most;
    END IF;
END $$;
REVOKE ALL ON FUNCTION issues_with_text FROM PUBLIC;
GRANT EXECUTE ON FUNCTION issues_with_text TO pg_database_owner;

-- An index of stored_issue.label_ids, kept by triggers: array operators cannot use one under a policy.
CREATE TABLE issue_label (
    issue_id   uuid,
    label_id   uuid,
    tenant     tenant,
    space_id   uuid NOT NULL,
    project_id uuid NOT NULL,
    PRIMARY KEY (issue_id, label_id, tenant),
    FOREIGN KEY (issue_id, tenant) REFERENCES stored_issue ON DELETE CASCADE,
    FOREIGN KEY (label_id, space_id, tenant) REFERENCES label
);
CREATE INDEX ON issue_label (label_id, project_id, issue_id, tenant);

CREATE FUNCTION index_labels() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        DELETE FROM docket.issue_label WHERE issue_id = NEW.id AND tenant = NEW.tenant;
    END IF;
    INSERT INTO docket.issue_label SELECT NEW.id, unnest(NEW.label_ids), NEW.tenant, NEW.space_id, NEW.project_id;
    RETURN NULL;
END $$;
CREATE TRIGGER label_new AFTER INSERT ON stored_issue
    FOR EACH ROW WHEN (NEW.label_ids <> '{}') EXECUTE FUNCTION index_labels();
CREATE TRIGGER label_changed AFTER UPDATE OF label_ids ON stored_issue
    FOR EACH ROW WHEN (NEW.label_ids <> OLD.label_ids) EXECUTE FUNCTION index_labels();

CREATE TABLE activity (
    issue_id   uuid,
    created_at timestamptz,
    id         uuid,
    tenant     tenant,
    kind       text NOT NULL,
    field      text,
    field_name text,
    from_id    uuid,
    from_text  text,
    to_id      uuid,
    to_text    text,
    actor_id   uuid,
    PRIMARY KEY (issue_id, created_at, id, tenant),
    FOREIGN KEY (issue_id, tenant) REFERENCES stored_issue ON DELETE CASCADE
);

-- One for each epoch that a project is leaving or has lately left.
CREATE TABLE rebalance (
    project_id   uuid,
    old_epoch    integer,
    tenant       tenant,
    announced_at timestamptz NOT NULL,
    finished_at  timestamptz,
    PRIMARY KEY (project_id, old_epoch, tenant),
    FOREIGN KEY (project_id, tenant) REFERENCES project (id, tenant) ON DELETE CASCADE
);

-- Carries open cursors through a rebalance.
CREATE TABLE rank_move (
    project_id uuid,
    old_epoch  integer,
    old_rank   text COLLATE "C",
    tenant     tenant,
    new_rank   text COLLATE "C" NOT NULL,
    PRIMARY KEY (project_id, old_epoch, old_rank, tenant),
    FOREIGN KEY (project_id, old_epoch, tenant) REFERENCES rebalance ON DELETE CASCADE
);

CALL confine('stored_issue', 'issue_key', 'issue_text', 'issue_label', 'activity', 'rebalance', 'rank_move');
GRANT SELECT, UPDATE ON issue TO pg_database_owner;
