-- One schema for SQLite and PostgreSQL: columns are TEXT, BIGINT or BYTEA, ids are made by the
-- program, times are milliseconds since 1970 and documents are JSON text.

CREATE TABLE data_key (
    id     BIGINT PRIMARY KEY CHECK (id = 1),
    sealed BYTEA NOT NULL
);

CREATE TABLE public_url (
    id  BIGINT PRIMARY KEY CHECK (id = 1),
    url TEXT NOT NULL
);

CREATE TABLE orgs (
    id            TEXT PRIMARY KEY,
    slug          TEXT NOT NULL UNIQUE,
    name          TEXT NOT NULL,
    target_policy TEXT NOT NULL,
    -- Every writer raises it first, which locks the organisation.
    revision      BIGINT NOT NULL DEFAULT 0,
    created_at    BIGINT NOT NULL
);

CREATE TABLE api_keys (
    org_id     TEXT NOT NULL REFERENCES orgs (id),
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    role       TEXT NOT NULL,
    hash       TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);
CREATE UNIQUE INDEX api_keys_by_hash ON api_keys (hash) WHERE revoked_at IS NULL;
CREATE INDEX api_keys_by_org ON api_keys (org_id, id);

CREATE TABLE default_criteria (
    org_id   TEXT NOT NULL REFERENCES orgs (id),
    kind     TEXT NOT NULL,
    criteria TEXT NOT NULL,
    PRIMARY KEY (org_id, kind)
);

CREATE TABLE files (
    org_id  TEXT NOT NULL REFERENCES orgs (id),
    hash    TEXT NOT NULL,
    content BYTEA NOT NULL,
    PRIMARY KEY (org_id, hash)
);

CREATE TABLE bundle_files (
    org_id TEXT NOT NULL,
    bundle TEXT NOT NULL,
    number BIGINT NOT NULL,
    name   TEXT NOT NULL,
    file   TEXT NOT NULL,
    PRIMARY KEY (org_id, bundle, number),
    FOREIGN KEY (org_id, file) REFERENCES files (org_id, hash)
);

CREATE TABLE tests (
    org_id     TEXT NOT NULL REFERENCES orgs (id),
    id         TEXT PRIMARY KEY,
    name       TEXT NOT NULL,
    version    BIGINT NOT NULL,
    bundle     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    UNIQUE (org_id, name)
);
CREATE INDEX tests_by_org ON tests (org_id, id);

CREATE TABLE test_versions (
    org_id     TEXT NOT NULL REFERENCES orgs (id),
    id         TEXT PRIMARY KEY,
    test_id    TEXT NOT NULL REFERENCES tests (id) ON DELETE CASCADE,
    version    BIGINT NOT NULL,
    bundle     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (test_id, version)
);

-- Only what a list or a claim reads. The large documents are in run_documents and rounds.
CREATE TABLE runs (
    org_id          TEXT NOT NULL REFERENCES orgs (id),
    id              TEXT PRIMARY KEY,
    -- A name, not a reference: a compareOnly run may bring a test that was never saved.
    test            TEXT NOT NULL,
    schedule        TEXT,
    alert_key       TEXT NOT NULL,
    status          TEXT NOT NULL,
    verdict         TEXT,
    idempotency_key TEXT,
    request_hash    TEXT,
    stop_asked_at   BIGINT,
    -- Set before the first request. From then on the run is never queued again.
    started_at      BIGINT,
    -- The organisation's revision at the run's latest change of state.
    revision        BIGINT NOT NULL,
    claims          BIGINT NOT NULL DEFAULT 0,
    summary         TEXT NOT NULL,
    UNIQUE (org_id, idempotency_key)
);
CREATE INDEX runs_by_org ON runs (org_id, id);
CREATE INDEX runs_by_test ON runs (org_id, test, id);
CREATE INDEX runs_by_status ON runs (status, id);
CREATE INDEX scheduled_runs ON runs (org_id, test, alert_key, revision) WHERE schedule IS NOT NULL;

CREATE TABLE run_documents (
    org_id    TEXT NOT NULL REFERENCES orgs (id),
    run_id    TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    -- The files, options and criteria as they were when the run was asked for.
    pinned    TEXT NOT NULL,
    judgement TEXT
);

CREATE TABLE shards (
    org_id      TEXT NOT NULL REFERENCES orgs (id),
    run_id      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    number      BIGINT NOT NULL,
    worker      TEXT,
    lease_until BIGINT,
    PRIMARY KEY (run_id, number)
);

CREATE TABLE rounds (
    org_id   TEXT NOT NULL REFERENCES orgs (id),
    run_id   TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    number   BIGINT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (run_id, number)
);

-- What later runs are judged against. The four marks are 0 or 1.
CREATE TABLE records (
    org_id      TEXT NOT NULL REFERENCES orgs (id),
    run_id      TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    test        TEXT NOT NULL,
    -- The baseline's name or the environment's, as a JSON string.
    place       TEXT NOT NULL,
    history_key TEXT NOT NULL,
    alert_key   TEXT NOT NULL,
    schedule    TEXT,
    revision    BIGINT NOT NULL,
    finished_at BIGINT NOT NULL,
    anchor      BIGINT NOT NULL,
    excluded    BIGINT NOT NULL DEFAULT 0,
    pinned      BIGINT NOT NULL DEFAULT 0,
    accepted    BIGINT NOT NULL DEFAULT 0,
    reset       BIGINT NOT NULL DEFAULT 0,
    record      TEXT NOT NULL
);
CREATE INDEX records_by_test ON records (org_id, test, revision);
CREATE INDEX records_by_history ON records (org_id, test, history_key, revision);
CREATE UNIQUE INDEX one_pinned_run ON records (org_id, test, history_key) WHERE pinned = 1;

CREATE TABLE alerts (
    org_id    TEXT NOT NULL REFERENCES orgs (id),
    id        TEXT PRIMARY KEY,
    test      TEXT NOT NULL,
    alert_key TEXT NOT NULL,
    state     TEXT NOT NULL,
    document  TEXT NOT NULL
);
CREATE INDEX alerts_by_org ON alerts (org_id, id);
CREATE UNIQUE INDEX one_open_alert ON alerts (org_id, test, alert_key) WHERE state = 'open';

CREATE TABLE notices (
    org_id     TEXT NOT NULL REFERENCES orgs (id),
    id         TEXT PRIMARY KEY,
    test       TEXT NOT NULL,
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    notice     TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX notices_by_org ON notices (org_id, id);
