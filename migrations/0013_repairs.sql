-- A value that names a person takes its sort key from the person's row, and holds that row until the commit.
-- A rename therefore comes wholly before the write, or waits and then finds the value.
CREATE FUNCTION sort_by_person() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    SELECT name_key INTO NEW.sort_key FROM docket.person WHERE (id, tenant) = (NEW.value_text::uuid, NEW.tenant) FOR SHARE;
    RETURN NEW;
END $$;
CREATE TRIGGER sort_by_person BEFORE INSERT ON custom_field_value
    FOR EACH ROW WHEN (NEW.type = 'USER') EXECUTE FUNCTION sort_by_person();

UPDATE custom_field_value v SET sort_key = p.name_key FROM person p
WHERE v.type = 'USER' AND (p.id::text, p.tenant) = (v.value_text, v.tenant) AND v.sort_key <> p.name_key;

-- Counts go with their project. A foreign key would add a look-up to writes of issues.
CREATE FUNCTION drop_counts() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM docket.issue_count WHERE (project_id, tenant) = (OLD.id, OLD.tenant);
    RETURN NULL;
END $$;
CREATE TRIGGER drop_counts AFTER DELETE ON project FOR EACH ROW EXECUTE FUNCTION drop_counts();

DELETE FROM issue_count c WHERE NOT EXISTS (SELECT FROM project WHERE (id, tenant) = (c.project_id, c.tenant));

-- The relay that may publish now. A lease needs no connection while its holder waits for the broker,
-- and need not outlast a crash of the database.
CREATE UNLOGGED TABLE outbox_turn (
    one_row    boolean PRIMARY KEY DEFAULT true CHECK (one_row),
    holder     uuid NOT NULL,
    held_until timestamptz NOT NULL
);

-- Tells a server whether the others on this database use the same secret.
CREATE TABLE secret_fingerprint (
    setting     text PRIMARY KEY,
    fingerprint bytea NOT NULL
);

-- An event of one of this server's own projects names its issue, which decides who may read the text.
-- It holds no copy of a comment.
ALTER TABLE tracker_event ADD issue_id uuid, ADD comment_id uuid;

-- The project of one of the tenant's issues, in any space, or NULL where the issue is deleted.
CREATE FUNCTION project_of_issue(issue uuid) RETURNS uuid
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = docket, pg_temp AS $$
BEGIN
    RETURN (SELECT project_id FROM stored_issue WHERE (id, tenant) = (issue, current_setting('docket.tenant')) AND deleted_at IS NULL);
END $$;
REVOKE ALL ON FUNCTION project_of_issue FROM PUBLIC;
GRANT EXECUTE ON FUNCTION project_of_issue TO pg_database_owner;

-- A purge reaches the ledger's copies, even in a workspace that is switched off. The snapshot's row stays
-- until the follower has published the removal.
CREATE FUNCTION purge_from_ledger() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE docket.tracker_event SET from_text = NULL, to_text = NULL, comment_id = NULL
    WHERE (issue_id, tenant) = (OLD.issue_id, OLD.tenant);
    UPDATE docket.tracker_snapshot SET content = '{"fields":{}}'
    WHERE (mark, tenant) = (OLD.issue_id, OLD.tenant) AND (item_id = OLD.issue_id::text) IS TRUE;
    UPDATE docket.tracker_write SET echo = NULL WHERE (filed_id, tenant) = (OLD.issue_id, OLD.tenant) AND echo IS NOT NULL;
    RETURN NULL;
END $$;
CREATE TRIGGER purge_from_ledger AFTER DELETE ON issue_text FOR EACH ROW EXECUTE FUNCTION purge_from_ledger();

-- Earlier events do not name their tracker, and Plane's ids are UUIDs too. The ledger tells them apart where the item
-- was filed here or the binding still stands. For the rest, Plane's are of version 4 and match no issue or project here.
UPDATE tracker_event e SET issue_id = item_id::uuid
WHERE CASE WHEN item_id ~ '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$' THEN
    EXISTS (SELECT FROM issue_text WHERE (issue_id, tenant) = (e.item_id::uuid, e.tenant))
    OR coalesce(
        (SELECT bool_or(tracker = 'DOCKET') FROM tracker_item i
         WHERE (i.item_id, i.workspace_id, i.tenant) = (e.item_id COLLATE "C", e.workspace_id, e.tenant)),
        (SELECT tracker = 'DOCKET' FROM workspace w JOIN tracker_follower f ON (f.workspace_id, f.tenant) = (w.id, w.tenant)
         WHERE (w.id, w.tenant) = (e.workspace_id, e.tenant) AND f.bound_at <= e.created_at),
        substr(item_id, 15, 1) <> '4'
            OR EXISTS (SELECT FROM project p WHERE (p.key, p.tenant) = (split_part(e.item_name, '-', 1), e.tenant)))
END;
CREATE INDEX ON tracker_event (issue_id, tenant) WHERE issue_id IS NOT NULL;

UPDATE tracker_event e SET to_text = NULL, comment_id = (
    SELECT id FROM stored_comment c WHERE (c.issue_id, c.tenant) = (e.issue_id, e.tenant) AND body = e.to_text AND c.created_at <= e.created_at
    ORDER BY c.created_at DESC LIMIT 1)
WHERE issue_id IS NOT NULL AND kind = 'ITEM_COMMENTED';

UPDATE tracker_event e SET from_text = NULL, to_text = NULL
WHERE issue_id IS NOT NULL AND NOT EXISTS (SELECT FROM issue_text WHERE (issue_id, tenant) = (e.issue_id, e.tenant));

UPDATE tracker_snapshot s SET content = '{"fields":{}}' FROM workspace w
WHERE (w.id, w.tenant, w.tracker) = (s.workspace_id, s.tenant, 'DOCKET')
  AND NOT EXISTS (SELECT FROM issue_text WHERE (issue_id, tenant) = (s.mark, s.tenant));

UPDATE tracker_write w SET echo = NULL FROM tracker_item i
WHERE (i.id, i.tenant, i.tracker) = (w.filed_id, w.tenant, 'DOCKET') AND echo IS NOT NULL
  AND NOT EXISTS (SELECT FROM issue_text WHERE (issue_id, tenant) = (i.id, i.tenant));

UPDATE tracker_dead_letter SET payload = convert_to((convert_from(payload, 'UTF8')::jsonb || '{"from": null, "to": null}')::text, 'UTF8')
WHERE stage = 'sending' AND position('"tracker":"DOCKET"' IN payload) > 0;
