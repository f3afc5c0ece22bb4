CREATE TABLE accounts (
    run_id         TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    unavailable    TEXT NOT NULL,
    gaps           TEXT,
    left_out       TEXT NOT NULL,
    all_or_no_cost INTEGER NOT NULL,
    instructions   TEXT,
    stated         TEXT,
    progress       TEXT,
    done           INTEGER NOT NULL
);

CREATE TABLE transcripts (
    run_id   TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    path     TEXT NOT NULL,
    session  TEXT NOT NULL,
    subagent TEXT NOT NULL,
    position INTEGER NOT NULL,
    tail     BLOB,
    skipping INTEGER NOT NULL,
    thread   TEXT NOT NULL,
    known    INTEGER NOT NULL,
    damaged  INTEGER NOT NULL,
    shared   INTEGER NOT NULL,
    replaced INTEGER NOT NULL,
    PRIMARY KEY (run_id, path)
);

-- The long texts come last, so that listing calls leaves their pages alone.
CREATE TABLE tool_uses (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id     TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    turn       INTEGER NOT NULL,
    event_id   INTEGER NOT NULL,
    key        TEXT NOT NULL,
    subagent   TEXT NOT NULL,
    starts     TEXT NOT NULL,
    name       TEXT NOT NULL,
    subject    TEXT NOT NULL,
    outcome    TEXT NOT NULL,
    exit_code  INTEGER,
    at         DATETIME NOT NULL,
    duration_ms INTEGER,
    cut        INTEGER NOT NULL,
    input      TEXT NOT NULL,
    result     TEXT NOT NULL
);
CREATE INDEX tool_uses_by_turn ON tool_uses (run_id, turn, at);
CREATE INDEX tool_uses_by_key ON tool_uses (run_id, key);
CREATE INDEX tool_uses_running ON tool_uses (run_id) WHERE outcome = 'running';

CREATE TABLE model_calls (
    id          INTEGER PRIMARY KEY,
    run_id      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    scope       TEXT NOT NULL,
    key         TEXT NOT NULL,
    turn        INTEGER NOT NULL,
    subagent    TEXT NOT NULL,
    model       TEXT NOT NULL,
    alias       TEXT NOT NULL,
    state       TEXT NOT NULL,
    input       INTEGER,
    output      INTEGER,
    cache_read  INTEGER,
    cache_write INTEGER,
    cost        REAL,
    at          DATETIME NOT NULL,
    day         TEXT NOT NULL,
    duration_ms INTEGER,
    cache_in_input INTEGER NOT NULL,
    -- Which figures are unknown. Calls are summed only with their like, so that an unknown never passes for zero.
    shape       INTEGER GENERATED ALWAYS AS
        ((input IS NULL) + 2 * (output IS NULL) + 4 * (cache_read IS NULL) + 8 * (cache_write IS NULL) + 16 * (cost IS NULL)
            + 32 * cache_in_input),
    UNIQUE (run_id, key),
    UNIQUE (scope, key)
);
CREATE INDEX model_calls_by_turn ON model_calls (run_id, turn, at);

-- The sums of model_calls, kept by the triggers below, so that totals cost the same for any number of calls.
CREATE TABLE tallies (
    run_id      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    day         TEXT NOT NULL,
    model       TEXT NOT NULL,
    state       TEXT NOT NULL,
    shape       INTEGER NOT NULL,
    calls       INTEGER NOT NULL,
    input       INTEGER,
    output      INTEGER,
    cache_read  INTEGER,
    cache_write INTEGER,
    cost        REAL,
    PRIMARY KEY (run_id, day, model, state, shape)
) WITHOUT ROWID;
CREATE INDEX tallies_by_day ON tallies (day);

CREATE VIEW tally_changes AS SELECT * FROM tallies;
CREATE TRIGGER tally_change INSTEAD OF INSERT ON tally_changes BEGIN
    INSERT INTO tallies VALUES (new.run_id, new.day, new.model, new.state, new.shape, new.calls,
        new.calls * new.input, new.calls * new.output, new.calls * new.cache_read, new.calls * new.cache_write, new.calls * new.cost)
    ON CONFLICT DO UPDATE SET calls = calls + excluded.calls, input = input + excluded.input, output = output + excluded.output,
        cache_read = cache_read + excluded.cache_read, cache_write = cache_write + excluded.cache_write, cost = cost + excluded.cost;
END;
CREATE TRIGGER model_call_added AFTER INSERT ON model_calls BEGIN
    INSERT INTO tally_changes VALUES
        (new.run_id, new.day, new.model, new.state, new.shape, 1, new.input, new.output, new.cache_read, new.cache_write, new.cost);
END;
-- Only a bare start is ever removed by itself. Other calls go with their run, and so do its tallies.
CREATE TRIGGER model_start_removed AFTER DELETE ON model_calls WHEN old.state = 'started' BEGIN
    UPDATE tallies SET calls = calls - 1
    WHERE (run_id, day, model, state, shape) = (old.run_id, old.day, old.model, old.state, old.shape);
END;
CREATE TRIGGER model_call_changed AFTER UPDATE OF model, state, input, output, cache_read, cache_write, cost ON model_calls BEGIN
    INSERT INTO tally_changes VALUES
        (old.run_id, old.day, old.model, old.state, old.shape, -1, old.input, old.output, old.cache_read, old.cache_write, old.cost),
        (new.run_id, new.day, new.model, new.state, new.shape, 1, new.input, new.output, new.cache_read, new.cache_write, new.cost);
END
