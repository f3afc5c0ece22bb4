CREATE TABLE past_queries (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id  TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    query   TEXT NOT NULL,
    problem TEXT NOT NULL,
    at      DATETIME NOT NULL
);
CREATE INDEX past_queries_by_run ON past_queries (run_id, id)
