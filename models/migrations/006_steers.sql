CREATE TABLE steers (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    mode       TEXT NOT NULL,
    state      TEXT NOT NULL,
    note       TEXT NOT NULL,
    awaited    BOOLEAN NOT NULL,
    stranded   BOOLEAN NOT NULL,
    by_hook    BOOLEAN NOT NULL,
    digest     TEXT NOT NULL,
    device     TEXT NOT NULL,
    created_at DATETIME NOT NULL,
    changed_at DATETIME NOT NULL,
    text       TEXT NOT NULL
);
CREATE INDEX steers_by_run ON steers (run_id, id);
CREATE INDEX steers_outstanding ON steers (run_id, id) WHERE state = 'queued' OR awaited OR stranded
