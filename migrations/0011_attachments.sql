-- A file is stored_attachment.content followed by its chunks, so that no statement has to carry all of it.
CREATE TABLE attachment_chunk (
    attachment_id uuid,
    start         integer, -- The offset of its first byte in the file.
    tenant        tenant,
    content       bytea NOT NULL,
    PRIMARY KEY (attachment_id, start, tenant),
    -- Deferred, since chunks are written before the project is locked, and the attachment after.
    FOREIGN KEY (attachment_id, tenant) REFERENCES stored_attachment ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
);
-- Uncompressed, so that a range is read without the bytes before it.
ALTER TABLE attachment_chunk ALTER content SET STORAGE EXTERNAL;

CALL confine('attachment_chunk');
