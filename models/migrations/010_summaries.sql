-- How far a run has been read for its summary, by part. A row can always be made again.
CREATE TABLE readings (
    run_id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    part   TEXT NOT NULL,
    state  BLOB NOT NULL,
    PRIMARY KEY (run_id, part)
)
