CREATE TABLE pins (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    event_id    INTEGER NOT NULL,
    to_event_id INTEGER NOT NULL,
    line        INTEGER NOT NULL,
    to_line     INTEGER NOT NULL,
    note        TEXT NOT NULL,
    device      TEXT NOT NULL,
    at          DATETIME NOT NULL,
    created_at  DATETIME NOT NULL,
    text        TEXT NOT NULL
);
CREATE INDEX pins_by_run ON pins (run_id, id);

CREATE TABLE artifacts (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    pin_id     INTEGER NOT NULL REFERENCES pins (id) ON DELETE CASCADE,
    name       TEXT NOT NULL,
    type       TEXT NOT NULL,
    size       INTEGER NOT NULL,
    sha256     TEXT NOT NULL,
    path       TEXT NOT NULL UNIQUE,
    created_at DATETIME NOT NULL
);
CREATE INDEX artifacts_by_pin ON artifacts (pin_id);

-- The filter comes before the text, so that reading it leaves the text's pages alone.
CREATE TABLE search_entries (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    run_seq    INTEGER NOT NULL REFERENCES runs (seq) ON DELETE CASCADE,
    last_line  INTEGER NOT NULL,
    kind       TEXT NOT NULL,
    turn_id    INTEGER REFERENCES turns (id) ON DELETE CASCADE,
    pin_id     INTEGER REFERENCES pins (id) ON DELETE CASCADE,
    key        TEXT NOT NULL,
    path       TEXT NOT NULL,
    line_count INTEGER NOT NULL,
    filter     BLOB NOT NULL,
    marks      BLOB,
    text       BLOB
);
CREATE INDEX search_entries_in_order ON search_entries (run_seq DESC, last_line, id);
CREATE INDEX search_entries_by_turn ON search_entries (turn_id) WHERE turn_id IS NOT NULL;
CREATE INDEX search_entries_by_pin ON search_entries (pin_id) WHERE pin_id IS NOT NULL;

CREATE TABLE indexed_turns (
    turn_id INTEGER PRIMARY KEY REFERENCES turns (id) ON DELETE CASCADE
);

CREATE INDEX line_blocks_by_event ON line_blocks (run_id, last_event);
CREATE INDEX checkpoints_by_time ON checkpoints (run_id, at)
