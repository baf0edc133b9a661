-- The rows that imports have brought in. An entry outlives its issue, so that a purged issue is not imported again.
CREATE TABLE imported_issue (
    project_id uuid,
    -- The source's key for the issue, or else its id.
    ref        text COLLATE "C",
    tenant     tenant,
    source_id  text COLLATE "C" NOT NULL,
    issue_id   uuid NOT NULL,
    number     integer NOT NULL,
    PRIMARY KEY (project_id, ref, tenant),
    FOREIGN KEY (project_id, tenant) REFERENCES project (id, tenant) ON DELETE CASCADE
);
CREATE INDEX ON imported_issue (source_id, project_id);

-- Parents and links, as files name them. Each waits until both of its ends are imported, perhaps
-- from two files, and is then settled once: one that a person removes afterwards stays removed.
CREATE TABLE imported_relation (
    project_id   uuid,
    id           uuid,
    tenant       tenant,
    link_type_id uuid, -- Null makes the target the source's parent.
    source       text COLLATE "C" NOT NULL,
    target       text COLLATE "C" NOT NULL,
    settled      boolean NOT NULL DEFAULT false,
    PRIMARY KEY (project_id, id, tenant),
    FOREIGN KEY (project_id, tenant) REFERENCES project (id, tenant) ON DELETE CASCADE
);

-- Numbers that imports took the project's counter past. No other issue has ever had one of them.
CREATE TABLE reserved_numbers (
    project_id uuid,
    low        integer,
    tenant     tenant,
    high       integer NOT NULL,
    PRIMARY KEY (project_id, low, tenant),
    FOREIGN KEY (project_id, tenant) REFERENCES project (id, tenant) ON DELETE CASCADE
);

CALL confine('imported_issue', 'imported_relation', 'reserved_numbers');
