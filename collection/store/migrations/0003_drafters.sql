-- Copied out of the record, so that counting a large study's fallbacks reads one small index.
ALTER TABLE drafts ADD COLUMN drafter TEXT NOT NULL DEFAULT '';
ALTER TABLE drafts ADD COLUMN fallback INTEGER NOT NULL DEFAULT 0;
UPDATE drafts SET drafter = json_extract(record, '$.model'), fallback = json_extract(record, '$.fallback');
CREATE INDEX drafts_by_drafter ON drafts (drafter, fallback);
