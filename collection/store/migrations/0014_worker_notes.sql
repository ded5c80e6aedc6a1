-- Why a worker was blocked, unblocked or given a bonus. For the researcher alone.
CREATE TABLE worker_notes (
    id INTEGER PRIMARY KEY,
    worker_id INTEGER NOT NULL REFERENCES workers,
    at REAL NOT NULL,
    what TEXT NOT NULL,
    reason TEXT NOT NULL
);
