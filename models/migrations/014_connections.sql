ALTER TABLE turn_files ADD COLUMN doubtful INTEGER NOT NULL DEFAULT 0;
CREATE INDEX trackings_by_session ON trackings (session_id);

CREATE TABLE reported_edits (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id  TEXT NOT NULL,
    tool        TEXT NOT NULL,
    path        TEXT NOT NULL,
    old_content TEXT NOT NULL,
    new_content TEXT NOT NULL,
    at          DATETIME NOT NULL
);
CREATE INDEX reported_edits_by_session ON reported_edits (session_id, id);

CREATE TABLE read_sidecars (
    digest TEXT PRIMARY KEY
) WITHOUT ROWID
