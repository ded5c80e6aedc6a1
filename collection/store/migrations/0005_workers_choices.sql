-- Items that their worker gave back: skipped, or left for another day.
CREATE TABLE hand_backs (
    claim_id INTEGER PRIMARY KEY REFERENCES claims,
    worker_id INTEGER NOT NULL REFERENCES workers,
    item_id INTEGER REFERENCES items,
    skipped INTEGER NOT NULL,
    reason TEXT NOT NULL,
    at REAL NOT NULL
);
CREATE INDEX hand_backs_by_worker ON hand_backs (worker_id);
CREATE INDEX hand_backs_by_item ON hand_backs (item_id, worker_id);

-- The pay for one item that each invited worker last accepted.
CREATE TABLE accepted_rewards (
    worker_id INTEGER NOT NULL REFERENCES workers,
    stage TEXT NOT NULL,
    cents INTEGER NOT NULL,
    PRIMARY KEY (worker_id, stage)
) WITHOUT ROWID;
INSERT INTO accepted_rewards SELECT worker_id, stage, reward_cents FROM claims
WHERE id IN (SELECT max(id) FROM claims WHERE sitting_id IS NULL GROUP BY worker_id, stage);

-- Set on a listing that carries on one that the researcher agreed to, with sittings of another length.
ALTER TABLE listings ADD COLUMN agreed_as INTEGER REFERENCES listings;
