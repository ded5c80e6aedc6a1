-- A study that wants a share of actions on one object counts them for each narration that it hands out.
CREATE INDEX one_object_narrations ON submissions (item_id)
WHERE stage = 'narration' AND json_extract(record, '$.secondary') IS NULL;
