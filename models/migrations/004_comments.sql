CREATE TABLE comments (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    turn_id    INTEGER NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    path       TEXT NOT NULL,
    side       TEXT NOT NULL,
    line       INTEGER NOT NULL,
    to_line    INTEGER NOT NULL,
    blob       TEXT NOT NULL,
    excerpt    TEXT NOT NULL,
    body       TEXT NOT NULL,
    device     TEXT NOT NULL,
    created_at DATETIME NOT NULL,
    sent_at    DATETIME
);
CREATE INDEX comments_by_turn ON comments (turn_id);

CREATE TABLE viewed_marks (
    turn_id INTEGER NOT NULL REFERENCES turns (id) ON DELETE CASCADE,
    key     TEXT NOT NULL,
    digest  TEXT NOT NULL,
    PRIMARY KEY (turn_id, key)
)
