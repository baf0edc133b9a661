-- Events that the broker has not confirmed yet.
CREATE TABLE outbox (
    -- Drawn under the project's lock, so it grows in commit order for any one issue.
    sequence   bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id         uuid NOT NULL DEFAULT gen_random_uuid(),
    created_at timestamptz NOT NULL,
    due_at     timestamptz NOT NULL DEFAULT '-infinity',
    refusals   integer NOT NULL DEFAULT 0,
    tenant     tenant,
    key        text NOT NULL,
    type       text NOT NULL,
    body       text NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = false);
CREATE INDEX ON outbox (due_at, sequence);
CALL confine('outbox');

-- Events are written only while some server says that it has a broker.
CREATE TABLE outbox_state (
    one_row    boolean PRIMARY KEY DEFAULT true CHECK (one_row),
    open_until timestamptz NOT NULL
);
INSERT INTO outbox_state (open_until) VALUES ('-infinity');
GRANT SELECT ON outbox_state TO pg_database_owner;

CREATE FUNCTION outbox_is_open() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT open_until > now() FROM docket.outbox_state WHERE one_row);
END $$;

-- Writes the messages of docs/asyncapi.yaml for a list of changes, from the rows as they are now. Here, a
-- write gets its events with no further round trip under the lock, and no description travels twice.
CREATE FUNCTION write_events(
    keys text[], projects uuid[], issues uuid[], comments uuid[], former_statuses uuid[],
    actor_id uuid, actor_subject text, occurred_at timestamptz
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH changed AS (
        SELECT c.*, c.key IN ('issue.restored', 'reindex.issue') AS comments_follow
        FROM unnest(keys, projects, issues, comments, former_statuses)
            WITH ORDINALITY AS c (key, project_id, issue_id, comment_id, former_status_id, n)
    ), event AS (
        SELECT * FROM changed
        UNION ALL
        SELECT 'reindex.comment', project_id, issue_id, k.id, NULL, n, false
        FROM changed c, LATERAL (SELECT id FROM docket.stored_comment WHERE issue_id = c.issue_id AND c.comments_follow OFFSET 0) AS k
    )
    INSERT INTO docket.outbox (key, type, body, created_at)
    SELECT e.key, t.type, (
        jsonb_build_object(
            'spaceId', (SELECT space_id FROM docket.project WHERE id = e.project_id),
            'projectId', e.project_id,
            'actor', CASE WHEN actor_id IS NOT NULL THEN jsonb_build_object('id', actor_id, 'subject', actor_subject) END)
        || CASE WHEN e.issue_id IS NULL THEN '{}' ELSE jsonb_build_object('issueId', e.issue_id, 'version', i.version) END
        || CASE t.type
            WHEN 'IssueIndexEvent' THEN jsonb_build_object(
                'key', i.key,
                'title', i.title,
                'description', (SELECT description FROM docket.issue_text WHERE issue_id = i.id),
                'typeId', i.type_id,
                'statusId', i.status_id,
                'formerStatusId', e.former_status_id,
                'priority', (ARRAY['NONE', 'LOW', 'MEDIUM', 'HIGH', 'URGENT'])[i.priority + 1],
                'assigneeId', i.assignee_id,
                'parentId', i.parent_id,
                'commentsFollow', e.comments_follow)
            WHEN 'CommentIndexEvent' THEN jsonb_build_object(
                'commentId', e.comment_id,
                'body', coalesce((SELECT body FROM docket.stored_comment WHERE id = e.comment_id AND e.key <> 'comment.deleted'), ''),
                'deleted', e.key = 'comment.deleted')
            ELSE '{}' END
        )::text, occurred_at
    FROM event e
    LEFT JOIN LATERAL (SELECT * FROM docket.stored_issue WHERE id = e.issue_id OFFSET 0) AS i ON true,
    LATERAL (SELECT CASE
        WHEN e.issue_id IS NULL THEN 'ProjectChangeEvent'
        WHEN e.comment_id IS NOT NULL THEN 'CommentIndexEvent'
        WHEN e.key = 'issue.reordered' THEN 'IssueReorderEvent'
        WHEN i.deleted_at IS NULL THEN 'IssueIndexEvent'
        ELSE 'IssueDeleteIndexEvent' END) AS t (type)
    -- What happens to an issue in the trash, such as a replaced status, shows when it is restored.
    WHERE i.deleted_at IS NULL OR e.key IN ('issue.deleted', 'reindex.issue')
    ORDER BY e.n, e.comment_id NULLS FIRST;
END $$;
