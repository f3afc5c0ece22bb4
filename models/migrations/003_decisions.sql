CREATE TABLE decisions (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    turn_id     INTEGER,
    approval_id INTEGER,
    action      TEXT NOT NULL,
    subject     TEXT NOT NULL,
    reason      TEXT NOT NULL,
    digest      TEXT NOT NULL,
    device      TEXT NOT NULL,
    at          DATETIME NOT NULL
);
CREATE INDEX decisions_by_run ON decisions (run_id, id)
