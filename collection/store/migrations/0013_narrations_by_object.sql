-- Asked while a narrator types, to tell them of a repeat.
CREATE INDEX narrations_by_object ON submissions (lower(json_extract(record, '$.primary.name')))
WHERE stage = 'narration';
