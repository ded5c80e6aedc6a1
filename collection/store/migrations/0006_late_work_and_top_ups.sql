-- The one item of each stage that a worker may still hand in after its time limit. Its reward stays reserved.
CREATE TABLE late_claims (
    claim_id INTEGER PRIMARY KEY REFERENCES claims,
    worker_id INTEGER NOT NULL REFERENCES workers,
    stage TEXT NOT NULL,
    until REAL NOT NULL,
    UNIQUE (worker_id, stage)
);
INSERT INTO late_claims SELECT max(id), worker_id, stage, expires_at + 86400 FROM claims
WHERE state = 'expired' AND sitting_id IS NULL GROUP BY worker_id, stage;

-- What a bonus to an hourly rate was worked out from. covers is JSON: the ledger's keys of that work.
CREATE TABLE top_ups (
    key TEXT PRIMARY KEY REFERENCES ledger (key),
    worker_id INTEGER NOT NULL REFERENCES workers,
    cents_per_hour INTEGER NOT NULL,
    granted_cents INTEGER NOT NULL,
    covers TEXT NOT NULL
);
CREATE INDEX top_ups_by_worker ON top_ups (worker_id);
