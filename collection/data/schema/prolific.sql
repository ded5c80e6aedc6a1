-- One stage's study on Prolific. Its terms are fixed when the researcher says yes.
CREATE TABLE listings (
    id INTEGER PRIMARY KEY,
    stage TEXT NOT NULL,
    -- The study's internal name on Prolific, by which a draft is found again after a lost reply.
    reference TEXT NOT NULL UNIQUE,
    rehearsal INTEGER NOT NULL,
    url TEXT NOT NULL,
    allowlist INTEGER NOT NULL,
    items INTEGER NOT NULL,
    item_cents INTEGER NOT NULL,
    fee_cents INTEGER NOT NULL,
    minutes INTEGER NOT NULL,
    completion_code TEXT NOT NULL,
    most_places INTEGER NOT NULL,
    wish TEXT NOT NULL DEFAULT 'active' CHECK (wish IN ('active', 'paused', 'stopped')),
    places INTEGER NOT NULL DEFAULT 0,
    remote_id TEXT UNIQUE,
    status TEXT NOT NULL DEFAULT 'UNPUBLISHED',
    -- A pause made on Prolific's site is not ours to lift.
    may_resume INTEGER NOT NULL DEFAULT 0,
    hold TEXT NOT NULL DEFAULT '',
    problem TEXT NOT NULL DEFAULT '',
    charged_cents INTEGER NOT NULL DEFAULT 0,
    synced_at REAL
);
CREATE UNIQUE INDEX one_listing_per_stage ON listings (stage) WHERE wish != 'stopped';

-- One Prolific submission. status is Prolific's; ending is what we told the participant to do.
CREATE TABLE sittings (
    id INTEGER PRIMARY KEY,
    listing_id INTEGER NOT NULL REFERENCES listings,
    remote_id TEXT NOT NULL UNIQUE,
    worker_id INTEGER REFERENCES workers,
    status TEXT NOT NULL,
    status_at REAL NOT NULL,
    completed_at REAL,
    return_requested INTEGER NOT NULL DEFAULT 0,
    arrived_at REAL,
    ending TEXT CHECK (ending IN ('finish', 'return')),
    ending_cause TEXT NOT NULL DEFAULT '',
    ending_title TEXT NOT NULL DEFAULT '',
    -- Written before Prolific is told. From then on, reviews cannot change the pay.
    outcome TEXT CHECK (outcome IN ('approved', 'rejected', 'by_item')),
    rejected_at_outcome INTEGER NOT NULL DEFAULT 0,
    rejection_reason TEXT NOT NULL DEFAULT ''
);
CREATE INDEX sittings_by_status ON sittings (listing_id, status);
CREATE INDEX sittings_by_worker ON sittings (worker_id);

-- The ledger entries that are paid as a bonus on a sitting.
CREATE TABLE sitting_bonuses (
    key TEXT PRIMARY KEY REFERENCES ledger (key),
    sitting_id INTEGER NOT NULL REFERENCES sittings
) WITHOUT ROWID;
CREATE INDEX bonuses_by_sitting ON sitting_bonuses (sitting_id);

CREATE TABLE participant_groups (name TEXT PRIMARY KEY, remote_id TEXT NOT NULL) WITHOUT ROWID;
