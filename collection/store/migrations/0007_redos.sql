-- A grounding that was set aside, and from which the next one starts while that decision is in force.
-- Up to until, the item waits for the same worker.
CREATE TABLE redos (
    decision_id INTEGER PRIMARY KEY REFERENCES decisions,
    submission_id INTEGER NOT NULL REFERENCES submissions,
    item_id INTEGER NOT NULL REFERENCES items,
    until REAL NOT NULL
);
CREATE INDEX redos_by_item ON redos (item_id);
CREATE INDEX redos_by_time ON redos (until);
