-- Saved filters. A view with no space is private to its owner.
CREATE TABLE saved_view (
    id              uuid,
    tenant          tenant,
    owner_id        uuid NOT NULL,
    space_id        uuid,
    name            text NOT NULL,
    -- In the query language, with ids for names.
    query           text NOT NULL,
    order_field     text NOT NULL,
    order_field_id  uuid,
    order_direction text NOT NULL,
    PRIMARY KEY (id, tenant),
    FOREIGN KEY (owner_id, tenant) REFERENCES person (id, tenant)
);

CREATE INDEX ON saved_view (owner_id, tenant);
CREATE INDEX ON saved_view (space_id, tenant);

CALL confine('saved_view');

CREATE OR REPLACE VIEW node (id, kind) WITH (security_invoker) AS
    SELECT issue_id, 'issue' FROM issue_text -- Unlike stored_issue, it shows the ids in spaces with no grant.
    UNION ALL SELECT id, 'comment' FROM stored_comment
    UNION ALL SELECT id, 'attachment' FROM stored_attachment
    UNION ALL SELECT id, 'person' FROM person
    UNION ALL SELECT id, 'project' FROM project
    UNION ALL SELECT id, 'board' FROM board
    UNION ALL SELECT id, 'board_column' FROM board_column
    UNION ALL SELECT id, 'sprint' FROM sprint
    UNION ALL SELECT id, 'status' FROM status
    UNION ALL SELECT id, 'workflow' FROM workflow
    UNION ALL SELECT id, 'issue_type' FROM issue_type
    UNION ALL SELECT id, 'label' FROM label
    UNION ALL SELECT id, 'link_type' FROM link_type
    UNION ALL SELECT id, 'custom_field' FROM custom_field_definition
    UNION ALL SELECT id, 'saved_view' FROM saved_view
    UNION ALL SELECT space_id, 'space' FROM cache_version;
