-- The tracker connector's ledger.

CREATE TABLE workspace (
    id         uuid,
    tenant     tenant,
    key        text COLLATE "C" NOT NULL,
    -- False where the row only lets the id be turned back into the key.
    in_use     boolean NOT NULL DEFAULT false,
    enabled    boolean NOT NULL DEFAULT true,
    -- The binding, which is empty while there is none. project_id outlasts a rename in the tracker.
    tracker    text NOT NULL DEFAULT '',
    project    text NOT NULL DEFAULT '',
    project_id text NOT NULL DEFAULT '',
    labels     text[] NOT NULL DEFAULT '{}',
    -- Its rows in tracker_item, which are never deleted.
    filed      integer NOT NULL DEFAULT 0,
    PRIMARY KEY (id, tenant)
);
CREATE INDEX ON workspace (tenant, key) WHERE in_use;

CREATE TABLE tracker_credential (
    tenant         tenant,
    tracker        text,
    base_url       text NOT NULL,
    api_url        text NOT NULL,
    workspace_slug text NOT NULL,
    -- The token and the webhook secret, encrypted under a key that the database never sees.
    sealed         bytea NOT NULL,
    PRIMARY KEY (tenant, tracker)
);

-- The right to write one item or comment. Its id follows from the workspace, the kind and the key.
CREATE TABLE tracker_claim (
    id           uuid,
    tenant       tenant,
    workspace_id uuid NOT NULL,
    key          text NOT NULL,
    chain        text NOT NULL,
    -- The item that is filed, which then has the claim's own id, or that is commented on.
    filed_id     uuid NOT NULL,
    attempt      integer NOT NULL DEFAULT 1,
    done         boolean NOT NULL DEFAULT false,
    created_at   timestamptz NOT NULL DEFAULT now(),
    held_until   timestamptz NOT NULL,
    PRIMARY KEY (id, tenant),
    FOREIGN KEY (workspace_id, tenant) REFERENCES workspace
);

CREATE TABLE tracker_item (
    id           uuid,
    tenant       tenant,
    workspace_id uuid NOT NULL,
    number       integer NOT NULL,
    deleted      boolean NOT NULL DEFAULT false,
    key          text NOT NULL,
    tracker      text NOT NULL,
    project_id   text NOT NULL,
    item_id      text COLLATE "C" NOT NULL,
    name         text NOT NULL,
    chains       text[] NOT NULL DEFAULT '{}',
    PRIMARY KEY (id, tenant),
    FOREIGN KEY (workspace_id, tenant) REFERENCES workspace
);
CREATE INDEX ON tracker_item (workspace_id, tenant, number, id);
CREATE INDEX ON tracker_item (item_id, workspace_id, tenant);

-- An index of tracker_item.chains: array operators cannot use one under a policy.
CREATE TABLE tracker_chain (
    workspace_id uuid,
    chain        text COLLATE "C",
    filed_id     uuid,
    tenant       tenant,
    PRIMARY KEY (workspace_id, chain, filed_id, tenant),
    FOREIGN KEY (filed_id, tenant) REFERENCES tracker_item
);

-- Each attempt to comment on an item or update it.
CREATE TABLE tracker_write (
    id           uuid,
    tenant       tenant,
    workspace_id uuid NOT NULL,
    filed_id     uuid NOT NULL,
    created_at   timestamptz NOT NULL,
    -- From then on the write has landed or never will.
    settled_at   timestamptz NOT NULL,
    -- The values of an update, until the follower has read the item again.
    echo         bytea,
    PRIMARY KEY (id, tenant),
    FOREIGN KEY (filed_id, tenant) REFERENCES tracker_item
);
CREATE INDEX ON tracker_write (filed_id, tenant, created_at);
CREATE INDEX ON tracker_write (workspace_id, tenant, created_at);
CREATE INDEX ON tracker_write (workspace_id, tenant, settled_at) WHERE echo IS NOT NULL;

-- One for each bound workspace. Binding another project replaces it, and so drops the snapshots.
CREATE TABLE tracker_follower (
    workspace_id   uuid,
    tenant         tenant,
    bound_at       timestamptz NOT NULL DEFAULT now(),
    due_at         timestamptz NOT NULL DEFAULT now(),
    -- Set during a read. With no lease, held_until is the end of a pause.
    lease          uuid,
    held_until     timestamptz NOT NULL DEFAULT now(),
    sweep_asked_at timestamptz NOT NULL DEFAULT now(),
    cursor_at      timestamptz,
    -- When a read last found something, and how much later the last whole read started.
    stirred_at     timestamptz NOT NULL DEFAULT now(),
    calm           interval NOT NULL DEFAULT '0',
    swept_at       timestamptz,
    read_at        timestamptz,
    last_error     text,
    last_error_at  timestamptz,
    PRIMARY KEY (workspace_id, tenant),
    FOREIGN KEY (workspace_id, tenant) REFERENCES workspace
) WITH (fillfactor = 50);

CREATE TABLE tracker_snapshot (
    workspace_id uuid,
    item_id      text COLLATE "C",
    tenant       tenant,
    mark         uuid,
    name         text NOT NULL,
    -- JSON, kept as bytes because a tracker's text may hold what jsonb refuses.
    content      bytea NOT NULL,
    PRIMARY KEY (workspace_id, item_id, tenant),
    FOREIGN KEY (workspace_id, tenant) REFERENCES tracker_follower ON DELETE CASCADE
);
CREATE INDEX ON tracker_snapshot (mark, tenant) WHERE mark IS NOT NULL;

CREATE TABLE tracker_event (
    id           uuid,
    tenant       tenant,
    workspace_id uuid NOT NULL,
    -- Given under the workspace's lock, and so in commit order. A cursor must outlast the pruning of
    -- every row and a restore, so it starts from the clock.
    position     bigint NOT NULL,
    created_at   timestamptz NOT NULL,
    kind         text NOT NULL,
    item_id      text NOT NULL,
    item_name    text NOT NULL,
    key          text,
    chain        text,
    field        text,
    from_text    text,
    to_text      text,
    PRIMARY KEY (id, tenant),
    FOREIGN KEY (workspace_id, tenant) REFERENCES workspace
);
CREATE INDEX ON tracker_event (workspace_id, tenant, position, id);

CREATE TABLE tracker_dead_letter (
    event_id     uuid,
    tenant       tenant,
    workspace_id uuid NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    stage        text NOT NULL,
    item_id      text,
    error        text NOT NULL,
    -- Null once discarded. The row stays, or the next read of the item would make the letter again.
    payload      bytea,
    PRIMARY KEY (event_id, tenant),
    FOREIGN KEY (workspace_id, tenant) REFERENCES workspace
);
CREATE INDEX ON tracker_dead_letter (workspace_id, tenant, created_at, event_id) WHERE payload IS NOT NULL;

CALL confine('workspace', 'tracker_credential', 'tracker_claim', 'tracker_item', 'tracker_chain', 'tracker_write',
             'tracker_follower', 'tracker_snapshot', 'tracker_event', 'tracker_dead_letter');
