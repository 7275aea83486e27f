CREATE TABLE schedules (
    org_id      TEXT NOT NULL REFERENCES orgs (id),
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    test        TEXT NOT NULL,
    cron        TEXT NOT NULL,
    timezone    TEXT NOT NULL,
    options     TEXT NOT NULL,
    -- Null while the schedule is disabled.
    next_run_at BIGINT,
    last_run_id TEXT,
    skipped     BIGINT NOT NULL,
    problem     TEXT NOT NULL,
    created_at  BIGINT NOT NULL,
    UNIQUE (org_id, name)
);
CREATE INDEX schedules_by_time ON schedules (next_run_at);

CREATE TABLE channels (
    org_id      TEXT NOT NULL REFERENCES orgs (id),
    id          TEXT PRIMARY KEY,
    settings    TEXT NOT NULL,
    -- Encrypted: the URL and the signing secret.
    destination BYTEA NOT NULL,
    -- A scheduler is sending to the channel, unless it died.
    busy_until  BIGINT NOT NULL DEFAULT 0,
    created_at  BIGINT NOT NULL
);
CREATE INDEX channels_by_org ON channels (org_id, id);

-- The outbox, and then the delivery log: a row for each notification and channel.
CREATE TABLE deliveries (
    org_id          TEXT NOT NULL REFERENCES orgs (id),
    id              TEXT PRIMARY KEY,
    channel_id      TEXT NOT NULL REFERENCES channels (id) ON DELETE CASCADE,
    alert_id        TEXT,
    notification    TEXT NOT NULL,
    attempts        TEXT NOT NULL,
    -- Null once it is delivered or given up.
    next_attempt_at BIGINT,
    created_at      BIGINT NOT NULL
);
CREATE INDEX deliveries_by_channel ON deliveries (channel_id, id);
CREATE INDEX deliveries_by_time ON deliveries (next_attempt_at) WHERE next_attempt_at IS NOT NULL;

-- A row for each open alert.
CREATE TABLE reminders (
    org_id       TEXT NOT NULL REFERENCES orgs (id),
    alert_id     TEXT PRIMARY KEY REFERENCES alerts (id) ON DELETE CASCADE,
    told_at      BIGINT NOT NULL,
    silent_until BIGINT NOT NULL
);
