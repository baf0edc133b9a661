CREATE TABLE custom_field_value (
    issue_id     uuid,
    field_id     uuid,
    tenant       tenant,
    project_id   uuid NOT NULL,
    type         text NOT NULL,
    value_text   text,
    value_number double precision,
    value_date   date,
    value_json   jsonb,
    -- Orders values of any type bytewise, so that one index sorts them and finds ranges.
    sort_key     text COLLATE "C" NOT NULL,
    folded_text  text COLLATE "C",
    PRIMARY KEY (issue_id, field_id, tenant),
    FOREIGN KEY (issue_id, tenant) REFERENCES stored_issue ON DELETE CASCADE,
    FOREIGN KEY (field_id, type, tenant) REFERENCES custom_field_definition (id, type, tenant) ON DELETE CASCADE,
    CONSTRAINT one_fitting_value CHECK (
        num_nonnulls(value_text, value_number, value_date, value_json) = 1
        AND CASE type
            WHEN 'NUMBER' THEN value_number IS NOT NULL
            WHEN 'DATE' THEN value_date IS NOT NULL
            WHEN 'MULTI_SELECT' THEN value_json IS NOT NULL
            ELSE value_text IS NOT NULL -- The text, or the id of the option or person.
        END
    )
);
CREATE INDEX ON custom_field_value (field_id, project_id, sort_key, issue_id, tenant);

-- An index of the options and people that values name: jsonb operators cannot use one under a policy.
CREATE TABLE custom_field_choice (
    issue_id   uuid,
    field_id   uuid,
    choice_id  uuid,
    tenant     tenant,
    project_id uuid NOT NULL,
    PRIMARY KEY (issue_id, field_id, choice_id, tenant),
    FOREIGN KEY (issue_id, field_id, tenant) REFERENCES custom_field_value ON DELETE CASCADE
);
CREATE INDEX ON custom_field_choice (choice_id, field_id, project_id, issue_id, tenant);

-- Values that name a person sort by that person's name.
CREATE FUNCTION resort_person() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE docket.custom_field_value v SET sort_key = NEW.name_key
    FROM docket.custom_field_choice c
    WHERE c.choice_id = NEW.id AND c.tenant = NEW.tenant
      AND (v.issue_id, v.field_id, v.tenant) = (c.issue_id, c.field_id, c.tenant);
    RETURN NULL;
END $$;
CREATE TRIGGER renamed AFTER UPDATE ON person
    FOR EACH ROW WHEN (NEW.name_key <> OLD.name_key) EXECUTE FUNCTION resort_person();

CREATE TABLE stored_comment (
    id         uuid,
    tenant     tenant,
    issue_id   uuid NOT NULL,
    author_id  uuid,
    created_at timestamptz NOT NULL,
    edited_at  timestamptz,
    body       text NOT NULL,
    PRIMARY KEY (id, tenant),
    FOREIGN KEY (issue_id, tenant) REFERENCES stored_issue ON DELETE CASCADE,
    FOREIGN KEY (author_id, tenant) REFERENCES person
);
CREATE INDEX ON stored_comment (issue_id, created_at, id, tenant);

CREATE TABLE stored_link (
    id        uuid,
    tenant    tenant,
    space_id  uuid NOT NULL,
    type_id   uuid NOT NULL,
    source_id uuid NOT NULL,
    target_id uuid NOT NULL CHECK (target_id <> source_id),
    PRIMARY KEY (id, tenant),
    UNIQUE (source_id, target_id, type_id, tenant),
    FOREIGN KEY (type_id, space_id, tenant) REFERENCES link_type ON DELETE CASCADE,
    FOREIGN KEY (source_id, tenant) REFERENCES stored_issue ON DELETE CASCADE,
    FOREIGN KEY (target_id, tenant) REFERENCES stored_issue ON DELETE CASCADE
);
CREATE INDEX ON stored_link (target_id);
CREATE INDEX ON stored_link (type_id);

CREATE TABLE stored_attachment (
    id           uuid,
    tenant       tenant,
    issue_id     uuid NOT NULL,
    uploader_id  uuid,
    created_at   timestamptz NOT NULL,
    size         integer NOT NULL,
    file_name    text NOT NULL,
    content_type text NOT NULL,
    -- Signs this file's download addresses, so that servers need share no key.
    secret       bytea NOT NULL,
    content      bytea NOT NULL,
    PRIMARY KEY (id, tenant),
    FOREIGN KEY (issue_id, tenant) REFERENCES stored_issue ON DELETE CASCADE,
    FOREIGN KEY (uploader_id, tenant) REFERENCES person
);
ALTER TABLE stored_attachment ALTER content SET STORAGE EXTERNAL;
CREATE INDEX ON stored_attachment (issue_id, created_at, id);

-- What hangs on an issue shows only while the issue does: outside the trash, in a granted space.
CREATE VIEW comment WITH (security_invoker) AS
    SELECT * FROM stored_comment c WHERE EXISTS (SELECT FROM issue WHERE (id, tenant) = (c.issue_id, c.tenant));
CREATE VIEW attachment WITH (security_invoker) AS
    SELECT * FROM stored_attachment a WHERE EXISTS (SELECT FROM issue WHERE (id, tenant) = (a.issue_id, a.tenant));
CREATE VIEW link WITH (security_invoker) AS
    SELECT * FROM stored_link l
    WHERE EXISTS (SELECT FROM issue WHERE (id, tenant) = (l.source_id, l.tenant))
      AND EXISTS (SELECT FROM issue WHERE (id, tenant) = (l.target_id, l.tenant));

-- The table that holds each id, for look-ups by id alone and to keep client-chosen ids apart from the rest.
CREATE VIEW node (id, kind) WITH (security_invoker) AS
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
    UNION ALL SELECT space_id, 'space' FROM cache_version;

CALL confine('custom_field_value', 'custom_field_choice', 'stored_comment', 'stored_link', 'stored_attachment');
GRANT SELECT, INSERT, UPDATE, DELETE ON comment, attachment, link TO pg_database_owner;
GRANT SELECT ON node TO pg_database_owner;
