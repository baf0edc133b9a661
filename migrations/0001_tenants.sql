-- A request runs as pg_database_owner, which owns none of these tables, so their policies bind it
-- whoever logged in. Unique and foreign keys ignore policies: every key holds the tenant. It comes
-- last, where it costs an index look-up least.
GRANT USAGE ON SCHEMA docket TO pg_database_owner;

CREATE DOMAIN tenant AS text COLLATE "C" DEFAULT current_setting('docket.tenant') CHECK (VALUE <> '');

-- Opens tables to requests, each of which sees only its own tenant's rows.
CREATE PROCEDURE confine(VARIADIC tables regclass[]) LANGUAGE plpgsql AS $$
DECLARE
    t regclass;
BEGIN
    FOREACH t IN ARRAY tables LOOP
        EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', t);
        EXECUTE format('CREATE POLICY own_tenant ON %s USING (tenant = (SELECT current_setting(%L, true)))', t, 'docket.tenant');
        -- Or the planner would take the policy for a selective condition, and read a whole index for it.
        EXECUTE format('ALTER TABLE %s ALTER tenant SET (n_distinct = 1)', t);
        EXECUTE format('GRANT SELECT, INSERT, UPDATE, DELETE ON %s TO pg_database_owner', t);
    END LOOP;
END $$;

CREATE TABLE person (
    id         uuid,
    tenant     tenant,
    subject    text NOT NULL,
    name       text NOT NULL,
    email      text,
    avatar_url text,
    signed_in  boolean NOT NULL DEFAULT false,
    -- Columns that hold text in one letter case are folded by the server, whatever the database's locale.
    name_key   text COLLATE "C" NOT NULL,
    email_key  text COLLATE "C",
    PRIMARY KEY (id, tenant)
);
CREATE INDEX ON person (tenant, name_key, id);

-- Says whether a server's copy of a space's catalogs, projects, boards and sprints is current.
-- Versions grow within a tenant, in commit order. People count as the space with the nil UUID.
CREATE TABLE cache_version (
    tenant   tenant,
    space_id uuid,
    version  bigint NOT NULL,
    PRIMARY KEY (tenant, space_id)
);
CREATE INDEX ON cache_version (tenant, version);

CALL confine('person', 'cache_version');
