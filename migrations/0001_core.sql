-- One schema for SQLite and PostgreSQL: columns are TEXT, BIGINT or BYTEA, ids are made by the
-- program, times are milliseconds since 1970 and documents are JSON text.

CREATE TABLE data_key (
    id     BIGINT PRIMARY KEY CHECK (id = 1),
    sealed BYTEA NOT NULL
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
