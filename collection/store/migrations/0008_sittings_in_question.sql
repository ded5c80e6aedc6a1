-- Someone who has timed out may go on working until overtime_until.
ALTER TABLE sittings ADD COLUMN timed_out INTEGER NOT NULL DEFAULT 0;
UPDATE sittings SET timed_out = status = 'TIMED-OUT';
ALTER TABLE sittings ADD COLUMN overtime_until REAL;
CREATE INDEX sittings_in_overtime ON sittings (id) WHERE overtime_until IS NOT NULL;

-- The provider's words when it refused the outcome that it was sent.
ALTER TABLE sittings ADD COLUMN problem TEXT NOT NULL DEFAULT '';

-- Whether returning a finished sitting withdrew it. Its work is withheld unless that is denied.
ALTER TABLE sittings ADD COLUMN withdrawal TEXT CHECK (withdrawal IN ('asked', 'confirmed', 'denied'));
CREATE TABLE withheld (submission_id INTEGER PRIMARY KEY REFERENCES submissions);

-- Items that were done after the backup from which the study was restored. They are still paid for.
ALTER TABLE sittings ADD COLUMN lost_items INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sittings ADD COLUMN lost_rejected INTEGER NOT NULL DEFAULT 0;

-- A keyed digest of the provider's id for someone who is both erased and shut out.
CREATE TABLE barred (digest BLOB PRIMARY KEY, worker_id INTEGER NOT NULL REFERENCES workers) WITHOUT ROWID;
