ALTER TABLE runs ADD COLUMN task_from_branch INTEGER NOT NULL DEFAULT 0;
CREATE INDEX turns_by_task ON turns (task, id) WHERE task <> '';

CREATE TABLE grants (
    decision_id INTEGER PRIMARY KEY,
    run_id      TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    turn_id     INTEGER NOT NULL,
    workspace   TEXT NOT NULL,
    checkout    TEXT NOT NULL,
    task        TEXT NOT NULL,
    state       TEXT NOT NULL,
    reason      TEXT NOT NULL,
    token       TEXT NOT NULL
);
CREATE INDEX grants_by_run ON grants (run_id, turn_id);
CREATE INDEX grants_written ON grants (decision_id) WHERE state = 'written';

ALTER TABLE runs ADD COLUMN alerted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE turns ADD COLUMN alerted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE approvals ADD COLUMN alerted INTEGER NOT NULL DEFAULT 0;
CREATE INDEX runs_unalerted ON runs (seq) WHERE ended_at IS NOT NULL AND NOT alerted
