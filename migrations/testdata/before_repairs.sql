-- Rows as the first release could leave them. With no foreign keys they need no catalogs around them.
SET docket.tenant = 'acme';
DO $$ DECLARE c record; BEGIN
    FOR c IN SELECT conrelid::regclass AS owner, conname FROM pg_constraint WHERE contype = 'f' AND connamespace = 'docket'::regnamespace LOOP
        EXECUTE format('ALTER TABLE %s DROP CONSTRAINT %I', c.owner, c.conname);
    END LOOP;
END $$;
CREATE FUNCTION id(name text, version text DEFAULT '7') RETURNS uuid RETURN overlay(md5(name) PLACING version FROM 13)::uuid;

INSERT INTO project (id, space_id, key, name, workflow_id) VALUES (id('OPS'), id('space'), 'OPS', 'Ops', id('workflow'));
INSERT INTO issue_count (project_id, facet, value, status_id, issues, firsts) VALUES
    (id('OPS'), 'kept', '', id('status'), 1, 0), (id('deleted'), 'orphan', '', id('status'), 0, 0);

INSERT INTO person (id, subject, name, name_key) VALUES (id('zoe'), 'zoe', 'Zoe', 'zoe');
INSERT INTO custom_field_value (issue_id, field_id, project_id, type, value_text, sort_key) VALUES
    (id('live'), id('owner'), id('OPS'), 'USER', id('zoe'), 'ada'), (id('live'), id('note'), id('OPS'), 'TEXT', 'Note', 'note');

INSERT INTO issue_text (issue_id, project_id, folded) VALUES (id('live'), id('OPS'), '');
INSERT INTO stored_comment (id, issue_id, created_at, body) VALUES (id('comment'), id('live'), '2026-01-01', 'kept comment');

INSERT INTO workspace (id, key, tracker) VALUES (id('own'), 'own', 'DOCKET'), (id('plane'), 'plane', 'PLANE'), (id('unbound'), 'unbound', '');
INSERT INTO tracker_follower (workspace_id, bound_at) VALUES (id('own'), '2026-01-01'), (id('plane'), '2026-01-01');
INSERT INTO tracker_event (id, workspace_id, position, created_at, kind, item_id, item_name, key, to_text)
SELECT gen_random_uuid(), id(workspace), 1, '2026-02-01', kind, item, name, text, text FROM (VALUES
    ('own',     'ITEM_CREATED',   id('live')::text,         'OPS-1', 'live title'),
    ('own',     'ITEM_COMMENTED', id('live')::text,         'OPS-1', 'kept comment'),
    ('own',     'ITEM_COMMENTED', id('live')::text,         'OPS-1', 'deleted comment'),
    ('own',     'ITEM_CREATED',   id('purged', '4')::text,  'OLD-2', 'purged title'),
    ('unbound', 'ITEM_CREATED',   id('purged')::text,       'OLD-3', 'purged under a former binding'),
    ('unbound', 'ITEM_CREATED',   id('purged', '4')::text,  'OPS-2', 'purged with a chosen id'),
    ('unbound', 'ITEM_COMMENTED', id('foreign', '4')::text, 'PLN-1', 'in Plane under a former binding'),
    ('plane',   'ITEM_COMMENTED', id('foreign', '4')::text, 'OPS-1', 'in Plane'),
    ('unbound', 'ITEM_COMMENTED', '17',                     '#17',   'in a forge')
) AS events (workspace, kind, item, name, text);

INSERT INTO tracker_snapshot (workspace_id, item_id, mark, name, content) VALUES
    (id('own'), id('live'), id('live'), 'OPS-1', 'live'), (id('own'), id('purged'), id('purged'), 'OPS-2', 'purged'),
    (id('plane'), id('foreign', '4'), NULL, 'OPS-1', 'in Plane');
INSERT INTO tracker_dead_letter (event_id, workspace_id, stage, error, payload) VALUES
    (id('a'), id('own'), 'sending', '', '{"tracker":"DOCKET","from":"old","to":"new"}'),
    (id('b'), id('plane'), 'sending', '', '{"tracker":"PLANE","to":"new"}'),
    (id('c'), id('plane'), 'decoding', '', 'no JSON');
