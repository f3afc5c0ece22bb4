-- A row outlives its run, so that a trace whose run was deleted is not read again.
CREATE TABLE traces (
    path     TEXT PRIMARY KEY,
    project  TEXT NOT NULL,
    run_id   TEXT UNIQUE REFERENCES runs (id) ON DELETE SET NULL,
    size     INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    facts    TEXT
);
CREATE INDEX traces_by_project ON traces (project);

CREATE TABLE launch_inputs (
    path   TEXT PRIMARY KEY,
    run_id TEXT NOT NULL
)
