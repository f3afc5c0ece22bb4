CREATE TABLE runs (
    seq          INTEGER PRIMARY KEY AUTOINCREMENT,
    id           TEXT NOT NULL UNIQUE,
    name         TEXT NOT NULL,
    command      TEXT NOT NULL,
    agent        TEXT NOT NULL,
    cwd          TEXT NOT NULL,
    workspace    TEXT NOT NULL,
    branch       TEXT NOT NULL,
    runner       TEXT NOT NULL,
    piped_input  INTEGER NOT NULL,
    status       TEXT NOT NULL,
    activity     TEXT NOT NULL,
    exit_code    INTEGER,
    signal       TEXT NOT NULL,
    problem      TEXT NOT NULL,
    env_keys     TEXT NOT NULL,
    secrets      TEXT,
    task         TEXT NOT NULL,
    review       INTEGER NOT NULL,
    worktree     TEXT,
    holder_pid   INTEGER NOT NULL,
    pid          INTEGER NOT NULL,
    last_event   INTEGER NOT NULL,
    hooks_seen   INTEGER NOT NULL,
    screen_done  INTEGER NOT NULL,
    started_at   DATETIME NOT NULL,
    ended_at     DATETIME
);
CREATE INDEX runs_active ON runs (seq) WHERE ended_at IS NULL;
CREATE INDEX runs_unfinished ON runs (seq) WHERE NOT screen_done;

CREATE TABLE chunks (
    id          INTEGER PRIMARY KEY,
    run_id      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    first_event INTEGER NOT NULL,
    last_event  INTEGER NOT NULL,
    data        BLOB NOT NULL
);
CREATE UNIQUE INDEX chunks_by_event ON chunks (run_id, last_event);

CREATE TABLE checkpoints (
    id       INTEGER PRIMARY KEY,
    run_id   TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    event_id INTEGER NOT NULL,
    at       DATETIME NOT NULL,
    data     BLOB NOT NULL
);
CREATE INDEX checkpoints_by_event ON checkpoints (run_id, event_id);

CREATE TABLE line_blocks (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    first_line INTEGER NOT NULL,
    last_line  INTEGER NOT NULL,
    last_event INTEGER NOT NULL,
    marks      BLOB NOT NULL,
    text       BLOB NOT NULL
);
CREATE UNIQUE INDEX line_blocks_by_line ON line_blocks (run_id, last_line);

CREATE TABLE hook_reports (
    run_id   TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    event_id INTEGER NOT NULL,
    at       DATETIME NOT NULL,
    payload  BLOB NOT NULL,
    PRIMARY KEY (run_id, event_id)
)
