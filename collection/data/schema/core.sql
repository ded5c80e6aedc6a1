CREATE TABLE meta (key TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

CREATE TABLE objects (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    description TEXT NOT NULL,
    -- Rises when the object is offered, and more when it is picked.
    exposure INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX objects_by_exposure ON objects (exposure);

CREATE TABLE workers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded_name TEXT NOT NULL UNIQUE,
    pseudonym TEXT NOT NULL UNIQUE,
    standing TEXT NOT NULL DEFAULT 'new' CHECK (standing IN ('new', 'allowed', 'blocked', 'withdrawn')),
    -- Signed into the invite link; null while the worker has no working link.
    link_nonce TEXT,
    consented_at REAL
);

CREATE TABLE quiz_tries (
    worker_id INTEGER NOT NULL REFERENCES workers,
    stage TEXT NOT NULL,
    number INTEGER NOT NULL,
    answers TEXT NOT NULL,
    passed INTEGER NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (worker_id, stage, number)
);

-- An event in the making. state and wants_grounding are derived by items.refresh_item.
CREATE TABLE items (
    id INTEGER PRIMARY KEY,
    event_id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'narration_review',
    groundings_wanted INTEGER NOT NULL DEFAULT 1,
    wants_grounding INTEGER NOT NULL DEFAULT 0,
    import_digest TEXT UNIQUE
);
CREATE INDEX items_by_state ON items (state, id);
CREATE INDEX items_to_ground ON items (kind, state, id) WHERE wants_grounding;

-- Counted as rows change, because every arrival asks what is still needed.
CREATE TABLE item_counts (kind TEXT, state TEXT, n INTEGER NOT NULL, PRIMARY KEY (kind, state));
CREATE TRIGGER count_new_item AFTER INSERT ON items BEGIN
    INSERT INTO item_counts VALUES (NEW.kind, NEW.state, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;
CREATE TRIGGER count_moved_item AFTER UPDATE OF state ON items BEGIN
    UPDATE item_counts SET n = n - 1 WHERE kind = OLD.kind AND state = OLD.state;
    INSERT INTO item_counts VALUES (NEW.kind, NEW.state, 1) ON CONFLICT DO UPDATE SET n = n + 1;
END;

-- One piece of work in one worker's hands.
CREATE TABLE claims (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    stage TEXT NOT NULL,
    kind TEXT NOT NULL,
    item_id INTEGER REFERENCES items,
    worker_id INTEGER NOT NULL REFERENCES workers,
    provider TEXT NOT NULL,
    sitting_id INTEGER,
    payload TEXT NOT NULL,
    reward_cents INTEGER NOT NULL,
    started_at REAL NOT NULL,
    expires_at REAL NOT NULL,
    state TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'submitted', 'expired'))
);
CREATE UNIQUE INDEX one_holder_per_item ON claims (item_id) WHERE state = 'open';
CREATE UNIQUE INDEX one_claim_per_worker ON claims (worker_id, stage) WHERE state = 'open';
CREATE INDEX open_claims ON claims (stage, kind, expires_at) WHERE state = 'open';
CREATE INDEX claims_by_worker ON claims (worker_id, stage, state);
CREATE INDEX claims_by_sitting ON claims (sitting_id) WHERE sitting_id IS NOT NULL;

-- Imported work has no claim and no worker. verdict is derived from reviews; the rest never changes.
CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    claim_id INTEGER UNIQUE REFERENCES claims,
    stage TEXT NOT NULL,
    kind TEXT NOT NULL,
    item_id INTEGER REFERENCES items,
    worker_id INTEGER REFERENCES workers,
    submitted_at REAL NOT NULL,
    seconds REAL,
    pasted INTEGER NOT NULL DEFAULT 0,
    verdict TEXT NOT NULL DEFAULT 'pending' CHECK (verdict IN ('pending', 'approved', 'set_aside', 'rejected')),
    record TEXT NOT NULL
);
CREATE INDEX submissions_by_item ON submissions (item_id, stage);
CREATE INDEX submissions_by_worker ON submissions (worker_id, stage, verdict, seconds);
CREATE INDEX submissions_by_verdict ON submissions (verdict, stage, kind);
CREATE TRIGGER submissions_are_never_edited BEFORE UPDATE OF record ON submissions BEGIN
    SELECT RAISE(ABORT, 'a submission is never edited');
END;

CREATE TABLE drafts (item_id INTEGER PRIMARY KEY REFERENCES items, at REAL NOT NULL, record TEXT NOT NULL);

-- The cleaned event of a usable item. An imported event has no grounding of ours.
CREATE TABLE events (
    item_id INTEGER PRIMARY KEY REFERENCES items,
    grounding_id INTEGER REFERENCES submissions,
    record TEXT NOT NULL
);

-- One act of review, which may cover many submissions and is undone whole.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    automatic INTEGER NOT NULL,
    at REAL NOT NULL,
    undone_at REAL
);
CREATE INDEX undone_decisions ON decisions (undone_at) WHERE undone_at IS NOT NULL;
CREATE TABLE reviews (
    submission_id INTEGER NOT NULL REFERENCES submissions,
    decision_id INTEGER NOT NULL REFERENCES decisions,
    PRIMARY KEY (submission_id, decision_id)
) WITHOUT ROWID;
CREATE INDEX reviews_by_decision ON reviews (decision_id);

CREATE TABLE flags (
    submission_id INTEGER NOT NULL REFERENCES submissions,
    name TEXT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (submission_id, name)
) WITHOUT ROWID;

CREATE TABLE exports (id INTEGER PRIMARY KEY, at REAL NOT NULL, format TEXT NOT NULL, folder TEXT NOT NULL);
CREATE TABLE exported (
    item_id INTEGER NOT NULL REFERENCES items,
    export_id INTEGER NOT NULL REFERENCES exports,
    PRIMARY KEY (item_id, export_id)
) WITHOUT ROWID;
