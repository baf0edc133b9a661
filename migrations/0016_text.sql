-- Step: making room for the keys of text
-- The keys are those of package textkey, and none changes for ASCII. The steps that compute them are in text.go.
LOCK stored_issue, issue_text, custom_field_value IN EXCLUSIVE MODE;

-- The name and the email, as they are searched. name_key is now for sorting alone.
ALTER TABLE person RENAME email_key TO folded;

-- The body as it is searched, or NULL where that is only its lower case in ASCII. Most comments so need no second copy.
ALTER TABLE stored_comment ADD folded text COLLATE "C";
CREATE OR REPLACE VIEW comment WITH (security_invoker) AS
    SELECT * FROM stored_comment c WHERE EXISTS (SELECT FROM issue WHERE (id, tenant) = (c.issue_id, c.tenant));
CREATE FUNCTION searched(folded text, body text) RETURNS text IMMUTABLE PARALLEL SAFE
RETURN coalesce(folded COLLATE "C", lower(body COLLATE "C"));

SET LOCAL gin_pending_list_limit = '8MB';
SET LOCAL work_mem = '32MB';

-- Step: computing the keys of people
-- Step: computing the keys of titles
-- Step: computing the keys of descriptions
-- Step: computing the keys of custom text
-- Step: computing the keys of comments
-- Step: indexing comments
SELECT gin_clean_pending_list('issue_text_folded_idx');
DO $$ BEGIN
    EXECUTE format('CREATE INDEX stored_comment_searched_idx ON stored_comment USING gin (searched(folded, body) %s.gin_trgm_ops)',
                   (SELECT extnamespace::regnamespace FROM pg_extension WHERE extname = 'pg_trgm'));
END $$;

-- The conditions that have a trigram index intersect the LIKE patterns, or NULL where none of them holds a trigram.
-- LIKE ALL cannot use an index, and has to follow as the exact test.
CREATE FUNCTION like_each(indexed text, patterns text[]) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    -- Each trigram of a common word is a long list to read. Beside other words, those that do not overlap narrow it enough.
    IF cardinality(patterns) > 1 THEN
        patterns := ARRAY(SELECT regexp_replace(unnest(patterns), '[a-z]{3}(?=[a-z]{3})', '\&%', 'g'));
    END IF;
    RETURN (SELECT string_agg(format('%s LIKE %L', indexed, pattern), ' AND ')
            FROM unnest(patterns) AS pattern WHERE pattern ~ '[[:alnum:]]{3}');
END $$;

-- LIKE cannot use an index under a policy, so the next two apply the tenant themselves. They return ids alone,
-- those of deleted issues too, which the caller then reads under the policies.

-- The issues whose title and description match all the patterns.
-- Asked for at most some, it returns one NULL for a text so common that reading a list in its order finds it sooner.
DROP FUNCTION issues_with_text;
CREATE FUNCTION issues_with_text(patterns text[], projects uuid[], most integer) RETURNS SETOF uuid
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = docket, pg_temp SET plan_cache_mode = force_custom_plan SET enable_bitmapscan = off AS $$
DECLARE
    own text := current_setting('docket.tenant');
    indexed text;
    sampled integer;
    share real;
BEGIN
    -- Statistics lag behind an import, so a sample picks the plan, and IS TRUE hides the other indexes.
    SELECT count(*), avg((folded LIKE ALL (patterns))::integer) INTO sampled, share
    FROM (SELECT folded FROM issue_text WHERE project_id = ANY (projects) AND (tenant = own) IS TRUE LIMIT 200) AS sample;
    -- Issues on one subject are often filed together. Where the sample may have hit on those, the newest issues have to agree.
    IF sampled = 200 AND share >= 0.02 AND (share < 0.1 OR cardinality(patterns) > 1) THEN
        PERFORM FROM (SELECT id FROM unnest(projects) AS project (wanted), LATERAL (
            SELECT id FROM stored_issue WHERE project_id = wanted AND deleted_at IS NULL ORDER BY created_at DESC LIMIT 200) AS i LIMIT 200) AS newest
        WHERE (SELECT folded LIKE ALL (patterns) FROM issue_text WHERE (issue_id, tenant) = (id, own)) OFFSET 1 LIMIT 1;
        IF NOT FOUND THEN
            share := 0;
        END IF;
    END IF;
    IF sampled = 200 AND share >= 0.02 AND most IS NOT NULL THEN
        RETURN NEXT NULL;
        RETURN;
    END IF;
    indexed := like_each('folded', patterns);
    IF sampled < 200 OR share >= 0.4 OR indexed IS NULL THEN
        RETURN QUERY SELECT issue_id FROM issue_text
            WHERE project_id = ANY (projects) AND (tenant = own AND folded LIKE ALL (patterns)) IS TRUE LIMIT most;
    ELSE
        PERFORM set_config('enable_bitmapscan', 'on', true);
        RETURN QUERY EXECUTE format('SELECT issue_id FROM issue_text
            WHERE %s AND (tenant = $1 AND project_id = ANY ($2) AND folded LIKE ALL ($3)) IS TRUE LIMIT $4', indexed)
            USING own, projects, patterns, most;
    END IF;
END $$;

-- The issue of each comment that matches all the patterns.
CREATE FUNCTION issues_with_comment(patterns text[], projects uuid[], most integer) RETURNS SETOF uuid
LANGUAGE plpgsql STABLE SECURITY DEFINER
SET search_path = docket, pg_temp SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    own text := current_setting('docket.tenant');
    indexed text := like_each('searched(folded, body)', patterns);
BEGIN
    -- The index holds every tenant's comments, so a few issues are quicker to read than to find there.
    IF indexed IS NULL OR NOT EXISTS (SELECT FROM issue_text WHERE project_id = ANY (projects) OFFSET 200) THEN
        RETURN QUERY SELECT t.issue_id FROM issue_text t, LATERAL (
                SELECT FROM stored_comment c
                WHERE c.issue_id = t.issue_id AND (c.tenant = own AND searched(c.folded, body) LIKE ALL (patterns)) IS TRUE LIMIT 1) AS found
            WHERE project_id = ANY (projects) AND (t.tenant = own) IS TRUE LIMIT most;
    ELSE
        RETURN QUERY EXECUTE format('SELECT issue_id FROM stored_comment c
            WHERE %s AND (tenant = $1 AND searched(folded, body) LIKE ALL ($3)) IS TRUE
              AND (SELECT project_id = ANY ($2) FROM issue_text t WHERE (t.issue_id, t.tenant) = (c.issue_id, c.tenant)) LIMIT $4', indexed)
            USING own, projects, patterns, most;
    END IF;
END $$;

REVOKE ALL ON FUNCTION issues_with_text, issues_with_comment FROM PUBLIC;
GRANT EXECUTE ON FUNCTION issues_with_text, issues_with_comment TO pg_database_owner;
