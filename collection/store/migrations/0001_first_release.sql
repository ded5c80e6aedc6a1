-- The tables of release 0.1.0.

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

-- An event in the making. state and wants_grounding are derived by refresh_item.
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

-- Every cent that the study has promised or spent. key names the thing paid for, so it is entered once.
CREATE TABLE ledger (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL CHECK (kind IN ('reward', 'bonus', 'fee', 'llm')),
    worker_id INTEGER REFERENCES workers,
    cents INTEGER NOT NULL CHECK (typeof(cents) = 'integer' AND cents >= 0),
    state TEXT NOT NULL CHECK (state IN ('reserved', 'owed', 'sending', 'paid', 'void')),
    at REAL NOT NULL
);
CREATE INDEX ledger_by_worker ON ledger (worker_id, state);

-- Summed as rows change, because every arrival checks the budget.
CREATE TABLE ledger_totals (kind TEXT, state TEXT, cents INTEGER NOT NULL, PRIMARY KEY (kind, state));
CREATE TRIGGER total_new_entry AFTER INSERT ON ledger BEGIN
    INSERT INTO ledger_totals VALUES (NEW.kind, NEW.state, NEW.cents)
    ON CONFLICT DO UPDATE SET cents = cents + NEW.cents;
END;
CREATE TRIGGER total_changed_entry AFTER UPDATE OF state, cents ON ledger BEGIN
    UPDATE ledger_totals SET cents = cents - OLD.cents WHERE kind = OLD.kind AND state = OLD.state;
    INSERT INTO ledger_totals VALUES (NEW.kind, NEW.state, NEW.cents)
    ON CONFLICT DO UPDATE SET cents = cents + NEW.cents;
END;

CREATE TABLE payouts (id INTEGER PRIMARY KEY, at REAL NOT NULL, confirmed_at REAL);

-- The primary key is what keeps an amount from ever being on two sheets.
CREATE TABLE payout_entries (
    entry_id INTEGER PRIMARY KEY REFERENCES ledger,
    payout_id INTEGER NOT NULL REFERENCES payouts
);
CREATE INDEX entries_by_payout ON payout_entries (payout_id);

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

-- Which drafted fields a grounding changed, as JSON of label to true or false.
CREATE TABLE field_changes (
    submission_id INTEGER PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
    fields TEXT NOT NULL
);

-- The weights that each name stands for, so that two models' judgements are never pooled.
CREATE TABLE evaluation_models (
    name TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    recipe TEXT NOT NULL,
    tasks_hash TEXT NOT NULL
) WITHOUT ROWID;

-- Copied from the task folder. Slot k of every model has setting k, starting again when they run out.
CREATE TABLE evaluation_settings (number INTEGER PRIMARY KEY, view TEXT NOT NULL, setting TEXT NOT NULL);

-- One model's turn in one worker's hands. action and narration are written together, once.
CREATE TABLE evaluation_turns (
    claim_id INTEGER PRIMARY KEY REFERENCES claims,
    model TEXT NOT NULL REFERENCES evaluation_models,
    graph INTEGER NOT NULL,
    slot INTEGER NOT NULL,
    setting INTEGER NOT NULL REFERENCES evaluation_settings,
    failures INTEGER NOT NULL DEFAULT 0,
    action TEXT,
    narration TEXT
);
CREATE TRIGGER a_narration_is_drawn_once BEFORE UPDATE OF action, narration ON evaluation_turns
WHEN OLD.narration IS NOT NULL BEGIN
    SELECT RAISE(ABORT, 'a narration is drawn once');
END;

-- The judgements that count: the first for each slot that is not refused or withdrawn.
CREATE VIEW judgements AS
SELECT min(s.id) AS id, t.model, t.graph, t.slot, t.setting, w.pseudonym, s.seconds, s.verdict, s.record
FROM evaluation_turns t CROSS JOIN submissions s ON s.claim_id = t.claim_id JOIN workers w ON w.id = s.worker_id
WHERE +s.verdict IN ('pending', 'approved') AND w.standing != 'withdrawn'
GROUP BY t.model, t.graph, t.slot;
