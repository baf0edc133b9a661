CREATE TABLE project (
    id          uuid,
    space_id    uuid,
    tenant      tenant,
    key         text COLLATE "C" NOT NULL,
    name        text NOT NULL,
    description text,
    workflow_id uuid NOT NULL,
    archived_at timestamptz,
    PRIMARY KEY (id, space_id, tenant),
    UNIQUE (id, tenant),
    UNIQUE (key, tenant),
    FOREIGN KEY (workflow_id, space_id, tenant) REFERENCES workflow
);
CREATE INDEX ON project (space_id, tenant);

-- What changes with every write to a project, under the project's lock.
CREATE TABLE project_head (
    project_id    uuid,
    tenant        tenant,
    last_number   integer NOT NULL DEFAULT 0,
    last_change   bigint NOT NULL DEFAULT 0,
    rank_epoch    integer NOT NULL DEFAULT 0,
    -- Set while a rebalance runs: every rank of the new epoch lies above it.
    rank_floor    text COLLATE "C",
    rebalance_due boolean NOT NULL DEFAULT false,
    PRIMARY KEY (project_id, tenant),
    FOREIGN KEY (project_id, tenant) REFERENCES project (id, tenant) ON DELETE CASCADE
) WITH (fillfactor = 30);
CREATE INDEX ON project_head (project_id) WHERE rebalance_due OR rank_floor IS NOT NULL;

CREATE TABLE change (
    project_id uuid,
    number     bigint,
    tenant     tenant,
    kind       text NOT NULL,
    issue_id   uuid,
    actor_id   uuid,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (project_id, number, tenant)
);

CREATE TABLE hierarchy_rule (
    project_id uuid,
    parent_id  uuid,
    child_id   uuid,
    space_id   uuid NOT NULL,
    tenant     tenant,
    PRIMARY KEY (project_id, parent_id, child_id, tenant),
    FOREIGN KEY (project_id, space_id, tenant) REFERENCES project ON DELETE CASCADE,
    FOREIGN KEY (parent_id, space_id, tenant) REFERENCES issue_type ON DELETE CASCADE,
    FOREIGN KEY (child_id, space_id, tenant) REFERENCES issue_type ON DELETE CASCADE
);

CREATE TABLE project_custom_field (
    project_id uuid,
    field_id   uuid,
    space_id   uuid NOT NULL,
    tenant     tenant,
    PRIMARY KEY (project_id, field_id, tenant),
    FOREIGN KEY (project_id, space_id, tenant) REFERENCES project ON DELETE CASCADE,
    FOREIGN KEY (field_id, space_id, tenant) REFERENCES custom_field_definition ON DELETE CASCADE
);

CREATE TABLE board (
    id         uuid,
    space_id   uuid,
    tenant     tenant,
    project_id uuid NOT NULL,
    name       text NOT NULL,
    PRIMARY KEY (id, space_id, tenant),
    FOREIGN KEY (project_id, space_id, tenant) REFERENCES project ON DELETE CASCADE
);
CREATE INDEX ON board (space_id, tenant);

CREATE TABLE board_column (
    id                uuid,
    board_id          uuid,
    tenant            tenant,
    space_id          uuid NOT NULL,
    project_id        uuid NOT NULL,
    position          integer NOT NULL,
    name              text NOT NULL,
    primary_status_id uuid NOT NULL,
    wip_limit         integer CHECK (wip_limit >= 0),
    PRIMARY KEY (board_id, id, tenant),
    UNIQUE (id, tenant),
    FOREIGN KEY (board_id, space_id, tenant) REFERENCES board ON DELETE CASCADE
);
CREATE INDEX ON board_column (space_id, tenant);

CREATE TABLE board_column_status (
    board_id  uuid,
    status_id uuid,
    tenant    tenant,
    column_id uuid NOT NULL,
    space_id  uuid NOT NULL,
    position  integer NOT NULL,
    -- A status is in at most one column of a board.
    PRIMARY KEY (board_id, status_id, tenant),
    UNIQUE (column_id, status_id, tenant),
    FOREIGN KEY (board_id, column_id, tenant) REFERENCES board_column ON DELETE CASCADE,
    FOREIGN KEY (status_id, space_id, tenant) REFERENCES status
);
-- A column's primary status is one of its own.
ALTER TABLE board_column ADD FOREIGN KEY (id, primary_status_id, tenant)
    REFERENCES board_column_status (column_id, status_id, tenant) DEFERRABLE INITIALLY DEFERRED;

CREATE TABLE sprint (
    id         uuid,
    project_id uuid,
    tenant     tenant,
    space_id   uuid NOT NULL,
    name       text NOT NULL,
    goal       text,
    state      text NOT NULL CHECK (state IN ('PLANNED', 'ACTIVE', 'COMPLETED')),
    start_date date,
    end_date   date CHECK (end_date >= start_date),
    PRIMARY KEY (id, project_id, tenant),
    FOREIGN KEY (project_id, space_id, tenant) REFERENCES project ON DELETE CASCADE
);
CREATE INDEX ON sprint (space_id, tenant);
CREATE UNIQUE INDEX ON sprint (project_id, tenant) WHERE state = 'ACTIVE';

CALL confine('project', 'project_head', 'change', 'hierarchy_rule', 'project_custom_field', 'board', 'board_column',
             'board_column_status', 'sprint');
