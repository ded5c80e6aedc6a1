-- Where a sitting stands, in the study's own words. status stays the provider's word for it.
ALTER TABLE sittings ADD COLUMN state TEXT NOT NULL DEFAULT 'unknown';
UPDATE sittings SET state = CASE
    WHEN status IN ('RESERVED', 'ACTIVE') THEN 'live'
    WHEN status IN ('RETURNED', 'TIMED-OUT', 'SCREENED OUT') THEN 'left'
    WHEN status = 'AWAITING REVIEW' THEN 'awaiting'
    WHEN status IN ('APPROVED', 'PARTIALLY APPROVED') THEN 'approved'
    WHEN status = 'REJECTED' THEN 'rejected'
    WHEN status = 'MISSING' THEN 'missing'
    ELSE 'unknown' END;
DROP INDEX sittings_by_status;
CREATE INDEX sittings_by_state ON sittings (listing_id, state);

-- It held a copy of the rule for which submissions count.
DROP VIEW judgements;
