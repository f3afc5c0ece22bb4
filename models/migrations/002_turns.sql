CREATE TABLE trackings (
    run_id        TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    cursor        INTEGER NOT NULL,
    turns         INTEGER NOT NULL,
    snapshot      BLOB,
    snapshot_at   DATETIME NOT NULL,
    tested        TEXT NOT NULL,
    queued_prompt TEXT NOT NULL,
    session_id    TEXT NOT NULL,
    transcript    TEXT NOT NULL,
    done          INTEGER NOT NULL
);
CREATE INDEX trackings_unfinished ON trackings (run_id) WHERE NOT done;

CREATE TABLE turns (
    id                INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id            TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    workspace         TEXT NOT NULL,
    number            INTEGER NOT NULL,
    origin            TEXT NOT NULL,
    agent_turn        TEXT NOT NULL,
    prompt            TEXT NOT NULL,
    message           TEXT NOT NULL,
    state             TEXT NOT NULL,
    review            TEXT NOT NULL,
    digest            TEXT NOT NULL,
    task              TEXT NOT NULL,
    file_count        INTEGER NOT NULL,
    added             INTEGER NOT NULL,
    removed           INTEGER NOT NULL,
    unavailable       TEXT NOT NULL,
    caveats           TEXT,
    omitted           TEXT,
    omitted_count     INTEGER NOT NULL,
    overlaps          TEXT,
    head_moved        INTEGER NOT NULL,
    edited_after_test INTEGER NOT NULL,
    start_snapshot    BLOB,
    end_snapshot      BLOB,
    start_event       INTEGER NOT NULL,
    end_event         INTEGER NOT NULL,
    started_at        DATETIME NOT NULL,
    completed_at      DATETIME
);
CREATE INDEX turns_by_run ON turns (run_id, id);
CREATE INDEX turns_by_workspace ON turns (workspace, completed_at);
CREATE INDEX turns_unreviewed ON turns (run_id) WHERE review = 'pending' AND state <> 'open';

CREATE TABLE turn_files (
    turn_id  INTEGER NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    key      TEXT NOT NULL,
    path     TEXT NOT NULL,
    old_path TEXT NOT NULL,
    change   TEXT NOT NULL,
    source   TEXT NOT NULL,
    layer    TEXT NOT NULL,
    added    INTEGER NOT NULL,
    removed  INTEGER NOT NULL,
    binary   INTEGER NOT NULL,
    note     TEXT NOT NULL,
    digest   TEXT NOT NULL,
    old      TEXT NOT NULL,
    new      TEXT NOT NULL,
    folders  TEXT,
    undone   INTEGER NOT NULL,
    PRIMARY KEY (turn_id, key)
);

CREATE TABLE tool_calls (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    turn_id    INTEGER NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    event_id   INTEGER NOT NULL,
    tool_id    TEXT NOT NULL,
    key        TEXT NOT NULL,
    subagent   TEXT NOT NULL,
    name       TEXT NOT NULL,
    kind       TEXT NOT NULL,
    command    TEXT NOT NULL,
    files      TEXT,
    outcome    TEXT NOT NULL,
    exit_code  INTEGER,
    duration   INTEGER NOT NULL,
    started_at DATETIME NOT NULL,
    ended_at   DATETIME
);
CREATE INDEX tool_calls_by_turn ON tool_calls (turn_id)
