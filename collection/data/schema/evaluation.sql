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
