-- Takes an advisory lock until the transaction ends, and reports whether it came within so many milliseconds.
CREATE FUNCTION wait_for_lock(key bigint, patience integer) RETURNS boolean LANGUAGE plpgsql SET lock_timeout = 0 AS $$
BEGIN
    IF patience = 0 THEN
        RETURN pg_try_advisory_xact_lock(key);
    END IF;
    PERFORM set_config('lock_timeout', patience::text, true);
    PERFORM pg_advisory_xact_lock(key);
    RETURN true;
EXCEPTION WHEN lock_not_available THEN
    RETURN false;
END $$;

-- Takes a lock or fails, which stops the statements that were sent behind this one. The error names the lock, so that
-- the server can wait for it without a connection. There is no waiting here for the locks that it knows to be busy.
-- It returns whether it had to wait.
CREATE FUNCTION take_lock(key bigint, patience integer, busy bigint[]) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF pg_try_advisory_xact_lock(key) THEN
        RETURN false;
    ELSIF NOT wait_for_lock(key, CASE WHEN key = ANY(busy) THEN 0 ELSE patience END) THEN
        RAISE lock_not_available USING MESSAGE = 'the lock is busy, so the write will start again', DETAIL = key;
    END IF;
    RETURN true;
END $$;

-- A row for each mutation field that was sent with an idempotency key.
CREATE TABLE idempotency_key (
    id         uuid, -- Derived from the caller and the key.
    field      text COLLATE "C",
    tenant     tenant,
    request    bytea NOT NULL, -- A hash of the document and its variables.
    -- Only the connector's mutations, which take several transactions, are ever in the first two states.
    state      text NOT NULL CHECK (state IN ('begun', 'sent', 'applied')),
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (id, field, tenant)
);
CREATE INDEX ON idempotency_key (expires_at);

-- Puts a field in a state, or fails where the key is spent. reached is the state that this very call has set before.
-- The caller holds the key's lock.
CREATE FUNCTION use_idempotency_key(key uuid, name text, hash bytea, reached text, wanted text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    used record;
BEGIN
    FOR used IN SELECT field, request, state FROM idempotency_key WHERE id = key AND expires_at > now() LOOP
        IF used.request <> hash THEN
            RAISE 'the idempotency key belongs to another request' USING ERRCODE = 'DK001';
        ELSIF used.field = name AND used.state = 'applied' THEN
            RAISE 'the mutation has been applied' USING ERRCODE = 'DK002';
        ELSIF used.field = name AND used.state = 'sent' AND reached <> 'sent' THEN
            RAISE 'the mutation has been sent to a tracker' USING ERRCODE = 'DK003';
        END IF;
    END LOOP;
    INSERT INTO idempotency_key (id, field, request, state, expires_at) VALUES (key, name, hash, wanted, clock_timestamp() + interval '24 hours')
    ON CONFLICT (id, field, tenant) DO UPDATE SET request = excluded.request, state = excluded.state, expires_at = excluded.expires_at;
END $$;

CALL confine('idempotency_key');
