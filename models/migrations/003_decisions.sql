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
CREATE INDEX decisions_by_run ON decisions (run_id, id);
CREATE INDEX decisions_by_turn ON decisions (turn_id, id);

CREATE TABLE restores (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    token     TEXT NOT NULL UNIQUE,
    workspace TEXT NOT NULL,
    turn_id   INTEGER REFERENCES turns (id) ON DELETE SET NULL,
    redo      INTEGER NOT NULL,
    keys      TEXT NOT NULL
);
CREATE INDEX restores_by_workspace ON restores (workspace, id);
CREATE INDEX restores_by_turn ON restores (turn_id)
