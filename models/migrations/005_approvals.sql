CREATE TABLE approvals (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    event_id   INTEGER NOT NULL,
    turn       INTEGER NOT NULL,
    via        TEXT NOT NULL,
    kind       TEXT NOT NULL,
    tool       TEXT NOT NULL,
    subject    TEXT NOT NULL,
    digest     TEXT NOT NULL,
    state      TEXT NOT NULL,
    created_at DATETIME NOT NULL,
    settled_at DATETIME,
    reply      BLOB,
    input      TEXT,
    edited     TEXT,
    detail     TEXT NOT NULL
);
CREATE INDEX approvals_by_event ON approvals (run_id, event_id);
CREATE INDEX approvals_pending ON approvals (id) WHERE state = 'pending'
