-- How a worker fared with a planted error. Its submission has no item, so it can reach no dataset.
CREATE TABLE planted (
    submission_id INTEGER PRIMARY KEY REFERENCES submissions,
    worker_id INTEGER NOT NULL REFERENCES workers,
    error TEXT NOT NULL,
    caught INTEGER NOT NULL
);
CREATE INDEX planted_by_worker ON planted (worker_id);
CREATE INDEX approvals_by_hand ON decisions (id) WHERE verdict = 'approved' AND NOT automatic;

-- Narrations as the near-duplicate search compares them, and a few hashes by which to find each.
CREATE TABLE wordings (submission_id INTEGER PRIMARY KEY REFERENCES submissions, text TEXT NOT NULL);
CREATE TABLE fingerprints (
    hash INTEGER NOT NULL,
    submission_id INTEGER NOT NULL REFERENCES submissions,
    PRIMARY KEY (hash, submission_id)
) WITHOUT ROWID;
