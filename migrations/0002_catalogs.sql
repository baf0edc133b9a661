-- Foreign keys hold the space as well, so nothing can refer to another space's catalog.

CREATE TABLE status (
    id       uuid,
    space_id uuid,
    tenant   tenant,
    name     text NOT NULL,
    category text NOT NULL CHECK (category IN ('BACKLOG', 'TODO', 'STARTED', 'DONE', 'CANCELLED')),
    color    text,
    PRIMARY KEY (id, space_id, tenant)
);
CREATE UNIQUE INDEX ON status (space_id, tenant, lower(name));

CREATE TABLE workflow (
    id                uuid,
    space_id          uuid,
    tenant            tenant,
    name              text NOT NULL,
    initial_status_id uuid NOT NULL,
    is_default        boolean NOT NULL,
    PRIMARY KEY (id, space_id, tenant)
);
CREATE UNIQUE INDEX ON workflow (space_id, tenant, lower(name));
CREATE UNIQUE INDEX ON workflow (space_id, tenant) WHERE is_default;

CREATE TABLE workflow_status (
    workflow_id uuid,
    status_id   uuid,
    space_id    uuid NOT NULL,
    tenant      tenant,
    position    integer NOT NULL,
    PRIMARY KEY (workflow_id, status_id, tenant),
    FOREIGN KEY (workflow_id, space_id, tenant) REFERENCES workflow ON DELETE CASCADE,
    FOREIGN KEY (status_id, space_id, tenant) REFERENCES status
);
CREATE INDEX ON workflow_status (status_id);
ALTER TABLE workflow ADD FOREIGN KEY (id, initial_status_id, tenant) REFERENCES workflow_status DEFERRABLE INITIALLY DEFERRED;

CREATE TABLE workflow_transition (
    workflow_id uuid NOT NULL,
    from_id     uuid, -- Null is any status of the workflow.
    to_id       uuid NOT NULL,
    tenant      tenant NOT NULL,
    position    integer NOT NULL,
    UNIQUE NULLS NOT DISTINCT (workflow_id, from_id, to_id, tenant),
    FOREIGN KEY (workflow_id, from_id, tenant) REFERENCES workflow_status ON DELETE CASCADE,
    FOREIGN KEY (workflow_id, to_id, tenant) REFERENCES workflow_status ON DELETE CASCADE
);

CREATE TABLE issue_type (
    id         uuid,
    space_id   uuid,
    tenant     tenant,
    name       text NOT NULL,
    is_default boolean NOT NULL,
    PRIMARY KEY (id, space_id, tenant)
);
CREATE UNIQUE INDEX ON issue_type (space_id, tenant, lower(name));
CREATE UNIQUE INDEX ON issue_type (space_id, tenant) WHERE is_default;

CREATE TABLE label (
    id       uuid,
    space_id uuid,
    tenant   tenant,
    name     text NOT NULL,
    color    text,
    PRIMARY KEY (id, space_id, tenant)
);
CREATE UNIQUE INDEX ON label (space_id, tenant, lower(name));

CREATE TABLE link_type (
    id       uuid,
    space_id uuid,
    tenant   tenant,
    name     text NOT NULL,
    outward  text NOT NULL,
    inward   text NOT NULL,
    PRIMARY KEY (id, space_id, tenant)
);
CREATE UNIQUE INDEX ON link_type (space_id, tenant, lower(name));

CREATE TABLE custom_field_definition (
    id       uuid,
    space_id uuid,
    tenant   tenant,
    name     text NOT NULL,
    type     text NOT NULL CHECK (type IN ('TEXT', 'NUMBER', 'DATE', 'SINGLE_SELECT', 'MULTI_SELECT', 'USER')),
    options  jsonb NOT NULL CHECK (jsonb_typeof(options) = 'array'),
    required boolean NOT NULL,
    PRIMARY KEY (id, space_id, tenant),
    UNIQUE (id, type, tenant)
);
CREATE UNIQUE INDEX ON custom_field_definition (space_id, tenant, lower(name));

CALL confine('status', 'workflow', 'workflow_status', 'workflow_transition', 'issue_type', 'label', 'link_type',
             'custom_field_definition');
